bench_dep = declare_dependency(dependencies: [boards_dep, cmocka, dependency('jansson'), dependency('threads')],
  link_with: static_library('bench', 'bench.c', 'traffic.c', dependencies: [boards_dep, cmocka],
    build_by_default: false))

board_tests = {
  'sdram_model': [[]],
  'link': [[]],
  'area': [[]],
  'monitor': [[]],
  'video': [[]],
  'usb_port': [[]],
  'placer': [[]],
  'memory': [['ulx3s'], ['colorlight-i5', 'clock_mhz=50'], ['tang-nano-20k'],
             ['ulx3s', 'memory=bram']],
}
foreach name, runs : board_tests
  program = executable('test_' + name, f'test_@name@.c', dependencies: bench_dep,
    build_by_default: false)
  set_variable(name + '_test', program)
  foreach arguments : runs
    test(' '.join([name] + arguments), program, args: arguments, suite: 'boards', protocol: 'tap',
      env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}, timeout: 900)
  endforeach
endforeach

# `tests/run --suite long` runs what takes too long for every change.
add_test_setup('default', is_default: true, exclude_suites: ['long', 'workbench'])

test('screen', executable('test_screen', 'test_screen.c', build_by_default: false,
    dependencies: [bench_dep, presenting_dep, libm]),
  env: driver_env, depends: heddle_icd, suite: 'long', protocol: 'tap', timeout: 0)

test('drawn screen', executable('test_drawn_screen', 'test_drawn_screen.c',
    dependencies: [bench_dep, random_frames_dep], build_by_default: false),
  env: driver_env, depends: heddle_icd, suite: 'long', protocol: 'tap', timeout: 0)

script_suites = {'descriptions': ['boards'], 'whole_board': ['boards', 'slow'],
  'flow': ['boards', 'slow'], 'workloads': ['long'], 'netlists': ['long'],
  'bitstreams': ['long'], 'small_bitstream': ['long', 'synthesis'],
  'vkcube': ['runtime', 'slow'], 'vkcube_on_board': ['long'],
  'embedding': ['long', 'synthesis']}
foreach name, suites : script_suites
  test(name, python,
    args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider',
           '-o', cli_helpers,
           files(f'test_@name@.py')],
    env: {'HEDDLE_COMMAND': heddle.full_path(), 'PLACER_TEST': placer_test.full_path()},
    protocol: 'tap',
    depends: [heddle, heddle_icd, last_frame, frame_meter, placer_test],
    suite: suites, timeout: 'long' in suites ? 0 : 900)
endforeach
