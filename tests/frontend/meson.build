# Each shader as glslang writes it, with debug information, and after spirv-opt.
glslang = find_program('glslangValidator')
spirv_opt = find_program('spirv-opt')
test_modules = []
foreach name : ['everything.comp', 'feedback.vert', 'images.frag', 'patches.tesc', 'patches.tese',
                'streams.geom', 'textures.comp', 'inputs.frag']
  compile = [glslang, '--quiet', '--target-env', 'vulkan1.1', '@INPUT@', '-o', '@OUTPUT@']
  plain = custom_target(input: 'shaders' / name, output: name + '.spv', command: compile)
  test_modules += [
    plain,
    custom_target(input: 'shaders' / name, output: name + '.debug.spv', command: compile + '-g'),
    custom_target(input: plain, output: name + '.opt.spv',
      command: [spirv_opt, '-O', '@INPUT@', '-o', '@OUTPUT@']),
  ]
endforeach

modules_dep = declare_dependency(dependencies: [compiler_dep, config_dep],
  include_directories: root_inc,
  link_with: static_library('modules', 'modules.c', include_directories: root_inc,
    dependencies: [compiler_dep, config_dep, spirv_headers], build_by_default: false))

test('untrusted modules', executable('test_untrusted', 'test_untrusted.c',
    dependencies: [modules_dep, spirv_headers, cmocka], build_by_default: false),
  args: test_modules, suite: 'frontend', protocol: 'tap', env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'},
  timeout: 300)

# Through the command, with the helpers of its own tests.
foreach name : ['control_flow', 'glsl', 'instructions', 'limits', 'refusals', 'stages', 'traps',
                'resource_traps']
  test(name, python,
    args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o',
           cli_helpers, files(f'test_@name@.py')],
    env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd], protocol: 'tap',
    suite: ['frontend'] + (name == 'refusals' ? [] : ['slow']), timeout: 600)
endforeach

foreach suite, choice : {'slow': 'every_stage', 'long': 'not every_stage'}
  test(f'drawn traps, @suite@', python,
    args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o', cli_helpers, '-k', choice,
           files('test_drawn_traps.py')],
    env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd], protocol: 'tap',
    suite: suite == 'long' ? suite : ['frontend', suite], timeout: 600)
endforeach
