profiled_frame = executable('frame', 'frame.c', dependencies: drawing_harness_dep,
  build_by_default: false)

helpers = f'@cli_helpers@ @quoted_tests@/boards'

# Only the first needs no Verilator model.
profile_tests = {
  'emulated': ['profile'], 'cycles': ['profile', 'slow'], 'programs': ['profile', 'slow'],
  'page': ['workbench'], 'devices': ['workbench'],
}
foreach name, suites : profile_tests
  test(f'profile: @name@', python,
    args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o', helpers,
           files(f'test_@name@.py')],
    env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd, profiled_frame],
    protocol: 'tap', suite: suites, timeout: 900)
endforeach
