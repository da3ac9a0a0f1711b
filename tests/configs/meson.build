# Each is a name, a file, the tests to take from it, and the suite.
foreach run : [
  ['choosing a config', 'test_choosing.py', 'test', 'configs'],
  ['what each key does', 'test_keys.py', 'test', 'workbench'],
  ['a few random configs', 'test_random.py', 'covered or first_few', 'workbench'],
  ['random configs', 'test_random.py', 'test', 'long'],
]
  test(run[0], python,
    args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o', cli_helpers, '-k', run[2],
           files(run[1])],
    env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd], protocol: 'tap',
    suite: run[3], timeout: run[3] == 'long' ? 0 : 1800)
endforeach
