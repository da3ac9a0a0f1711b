drawing_harness_dep = declare_dependency(dependencies: image_harness_dep,
  link_with: static_library('drawing_harness', 'compare.c', 'dynamic.c', 'harness.c', 'random_draws.c',
    'rectangles.c', 'routed.c', 'small_draws.c',
    dependencies: image_harness_dep, build_by_default: false))

# For each program, its runs: the device, any argument, seeds for those that take them, and suites.
drawing_tests = {
  'draws': [['emu', [], '', []], ['emu', 'small batches', '', []], ['check', [], '', ['slow']]],
  'dynamic': [['emu', [], '', []], ['check', [], '', ['long']]],
  'layers': [['emu', 'small batches', '', []], ['emu', [], '', ['long']],
             ['check', 'small batches', '', ['long']]],
  'outlines': [['emu', 'small batches', '', []], ['check', [], '', ['long']]],
  'passes': [['emu', [], '', []], ['check', [], '', ['slow']]],
  'patches': [['emu', 'small batches', '0:8', []], ['check', 'small batches', '8:12', ['long']],
              ['emu', 'small batches', '12:200', ['long']]],
  'tessellator': [['emu', 'small batches', '0:18', []], ['check', [], '18:36', ['long']],
                  ['emu', 'small batches', '36:216', ['long']], ['emu', [], '216:252', ['long']]],
  'feedback': [['emu', 'small batches', '0:12', []], ['check', [], '12:14', ['slow']],
               ['emu', 'small batches', '14:300', ['long']]],
  'captures': [['emu', [], '', []], ['check', [], '', ['long']]],
  'geometry': [['emu', 'small batches', '0:20', []], ['check', [], '20:21', ['long']],
               ['emu', 'small batches', '21:300', ['long']], ['emu', [], '300:340', ['long']]],
  'scenes': [['emu', 'small batches', '0:9', []], ['check', [], '9:10', ['slow']],
             ['emu', 'small batches', '10:300', ['long']], ['check', [], '300:330', ['long']]],
}
foreach name, runs : drawing_tests
  program = executable('test_' + name, f'test_@name@.c', dependencies: drawing_harness_dep,
    build_by_default: false)
  set_variable('test_' + name, program)
  drivers = name in ['feedback', 'scenes'] ? random_images_env : driver_env # which lets lavapipe be seen
  foreach run : runs
    test(' '.join([name, 'on', run[0], run[1], run[2].replace(':', ' to ')]).strip(), program,
      args: run[1], env: drivers + {'HEDDLE_DEVICE': run[0], 'HEDDLE_SEEDS': run[2]},
      depends: heddle_icd, suite: 'long' in run[3] ? 'long' : ['drawing'] + run[3],
      protocol: 'tap', timeout: 1800)
  endforeach
endforeach

random_frames_dep = declare_dependency(sources: files('random_frames.c'),
  dependencies: [drawing_harness_dep, presenting_dep])
plain_strips = executable('test_plain_strips', 'test_plain_strips.c',
  dependencies: random_frames_dep, build_by_default: false)
# The second has tiles of as few as two rows.
foreach settings : ['memory_width_bytes=2', 'memory_width_bytes=4,shared_bytes=8192']
  test(f'plain strips with @settings@', plain_strips,
    env: driver_env + {'HEDDLE_DEVICE': 'emu', 'HEDDLE_SET': settings}, depends: heddle_icd,
    suite: 'drawing', protocol: 'tap', timeout: 600)
endforeach

# For each program, its runs: the device, changes to the config, seeds and suites.
little_memory = 'memory_bytes=2097152,memory_width_bytes=2' # for small batches and plain strips
sample_tests = {
  'samples': [['emu', '', '0:16', []], ['check', '', '16:17', ['slow']],
              ['emu', '', '17:400', ['long']], ['emu', 'subgroup_size=8,lanes=4', '400:440', ['long']]],
  'resolves': [['emu', little_memory, '0:8', []], ['emu', little_memory, '8:400', ['long']],
               ['emu', 'subgroup_size=16,lanes=8,shared_bytes=16384', '400:470', ['long']],
               ['check', '', '0:8', ['long']]],
}
foreach name, runs : sample_tests
  program = executable('test_' + name, f'test_@name@.c', 'samples.c', dependencies: random_frames_dep,
    build_by_default: false)
  foreach run : runs
    test(' '.join([name, 'on', run[0], run[2].replace(':', ' to ')]), program,
      env: driver_env + {'HEDDLE_DEVICE': run[0], 'HEDDLE_SET': run[1], 'HEDDLE_SEEDS': run[2]},
      depends: heddle_icd, suite: 'long' in run[3] ? 'long' : ['drawing'] + run[3],
      protocol: 'tap', timeout: 1800)
  endforeach
endforeach

foreach suite, choice : {'slow': 'not test_long', 'long': 'test_long'}
  test(f'public drawing tests, @suite@', python,
    args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o', cli_helpers, '-k', choice,
           files('test_public.py')],
    env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd], protocol: 'tap',
    suite: suite == 'long' ? suite : ['drawing', suite], timeout: suite == 'long' ? 0 : 900)
endforeach

test('formats of vertices and attachments', python,
  args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o', cli_helpers,
         files('test_formats.py')],
  env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd], protocol: 'tap',
  suite: ['drawing', 'slow'], timeout: 600)

test('frames over the link', heddle,
  args: ['virtual-board', '--board', 'ulx3s', '--',
         executable('test_link', 'test_link.c', dependencies: drawing_harness_dep,
           build_by_default: false)],
  env: driver_env, depends: heddle_icd, suite: 'long', protocol: 'tap', timeout: 0)

benchmark('small draws', executable('bench_draws', 'bench_draws.c',
    dependencies: drawing_harness_dep, build_by_default: false),
  args: '1000', env: driver_env, depends: heddle_icd, timeout: 0)
benchmark('layers', executable('bench_layers', 'bench_layers.c',
    dependencies: drawing_harness_dep, build_by_default: false),
  env: driver_env, depends: heddle_icd, timeout: 0)
benchmark('compressed uploads', executable('bench_blocks', '../images/bench_blocks.c',
    '../images/blocks.c', dependencies: drawing_harness_dep, build_by_default: false),
  env: driver_env, depends: heddle_icd, timeout: 0)
