stage_modules = []
foreach name, variant : {
  'fetch': ['fetch.vert'],
  'plain': ['pixels.frag'],
  'exported': ['pixels.frag', '-DEXPORTS_DEPTH'],
  'early': ['pixels.frag', '-DEARLY_TESTS'],
}
  stage_modules += custom_target(input: 'shaders' / variant[0], output: name + '.spv',
    command: [glslang, '--quiet', '--target-env', 'vulkan1.1', variant.get(1, '-DPLAIN'), '@INPUT@',
              '-o', '@OUTPUT@'])
endforeach

foreach name : ['vertices', 'fragments']
  test(name, executable('test_' + name, f'test_@name@.c', 'bench.c', build_by_default: false,
      dependencies: [modules_dep, rig_dep, dependency('vulkan').partial_dependency(compile_args: true),
                     cmocka, libm]),
    args: stage_modules, suite: 'stages', protocol: 'tap', env: tap, timeout: 120)
endforeach

test('interface', python,
  args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o', cli_helpers,
         files('test_interface.py')],
  env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd], protocol: 'tap',
  suite: ['stages', 'slow'], timeout: 600)

foreach name : ['geometry', 'tessellation']
  foreach suite, choice : {'slow': 'not test_long', 'long': 'test_long'}
    test(f'@name@ through the command, @suite@', python,
      args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o', cli_helpers, '-k', choice,
             files(f'test_@name@.py')],
      env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd], protocol: 'tap',
      suite: suite == 'long' ? suite : ['stages', suite], timeout: 600)
  endforeach
endforeach

test('stages in bounded memory', python,
  args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o', cli_helpers,
         files('test_bounded_memory.py')],
  env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd], protocol: 'tap',
  suite: 'long', timeout: 600)
