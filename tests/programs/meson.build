program_runner = executable('runner', 'runner.c', dependencies: image_harness_dep,
  build_by_default: false)
test('random_programs', python,
  args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o', cli_helpers,
         files('test_programs.py')],
  env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd, program_runner],
  protocol: 'tap', suite: ['programs', 'slow'], timeout: 900)
