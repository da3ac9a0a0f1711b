double_operations = executable('test_operations', 'test_operations.c',
  dependencies: image_harness_dep, build_by_default: false)
# The first 57,600 cases are the pairs of edge values.
foreach run : [['emu', '0', '100000', 'arithmetic'], ['check', '100000', '100256', 'arithmetic'],
               ['emu', '100000', '10000000', 'long']]
  test('doubles @1@ to @2@ on @0@'.format(run[0], run[1], run[2]),
    double_operations, args: [run[1], run[2]], env: driver_env + {'HEDDLE_DEVICE': run[0]},
    depends: heddle_icd, suite: run[3], protocol: 'tap', timeout: 1800)
endforeach
