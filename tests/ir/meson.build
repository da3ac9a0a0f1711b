ir_harness = static_library('ir_harness', 'harness.c', 'interpreter.c', 'random_shader.c',
  dependencies: [ir_dep, cmocka], build_by_default: false)

foreach name : ['base', 'arithmetic', 'passes', 'pipeline', 'ranges']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), build_by_default: false,
      link_with: ir_harness, dependencies: [ir_dep, compiler_dep, cmocka]),
    workdir: meson.current_source_dir() / 'cases', suite: 'ir', protocol: 'tap', timeout: 120,
    env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'})
endforeach

# Through the command, with the helpers of its own tests.
test('optimizer', python,
  args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o',
         cli_helpers, files('test_optimizer.py')],
  env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd], protocol: 'tap',
  suite: ['ir', 'slow'], timeout: 600)
