# Few lanes keep the models quick to build, and small caches make lines come and go.
small_cores = ['lanes=2', 'warps=8', 'registers=256', 'cache_bytes=8192']
test_dispatches = executable('test_dispatches', 'test_dispatches.c',
  dependencies: [rig_dep, cmocka], build_by_default: false)
cores_pytest = ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o', cli_helpers]

# Each number of cores has another scheduler, so that spinning warps meet them all.
foreach cores, scheduler : {'2': 'round_robin', '3': 'mixed', '4': 'oldest'}
  keys = small_cores + ['cores=' + cores, 'scheduler=' + scheduler]
  costly = cores == '4' ? 'long' : 'workbench'
  suites = cores == '2' ? ['cores', 'slow'] : costly
  chosen = {'HEDDLE_SET': ','.join(keys), 'HEDDLE_DEVICE': 'check'}

  test(f'dispatches on @cores@ cores', test_dispatches, args: ['check', keys], env: tap,
    protocol: 'tap', suite: suites, timeout: 900)
  test(f'coherence on @cores@ cores', python, args: [cores_pytest, files('test_coherence.py')],
    env: chosen + {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd],
    protocol: 'tap', suite: suites, timeout: 900)
  test(f'debugging on @cores@ cores', python, args: [cores_pytest, files('test_debugging.py')],
    env: chosen + {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd],
    protocol: 'tap', suite: costly, timeout: 900)
  test(f'a scene on @cores@ cores', test_scenes, args: 'small batches',
    env: random_images_env + chosen + {'HEDDLE_SEEDS': '9:10'}, depends: heddle_icd,
    protocol: 'tap', suite: suites, timeout: 900)
  test(f'random programs on @cores@ cores', test_random, args: ['1', '6', 'check', keys],
    suite: suites, timeout: 900)
endforeach

# Each has a name, a file, the cases to run and a suite.
foreach run : [['schedulers', 'test_schedulers.py', 'test', 'workbench'],
               ['scaling', 'test_scaling.py', 'four_lanes', 'workbench'],
               ['scaling at 16 lanes', 'test_scaling.py', 'not four_lanes', 'long']]
  test(run[0], python, args: [cores_pytest, '-k', run[2], files(run[1])],
    env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd], protocol: 'tap',
    suite: run[3], timeout: 900)
endforeach
