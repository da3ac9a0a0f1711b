sweep_suites = {'refusals': ['cli'], 'local': ['workbench'], 'reports': ['workbench'],
  'runners': ['workbench'], 'real_area': ['long']}
foreach name, suites : sweep_suites
  test('sweep ' + name, python,
    args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o', cli_helpers,
           files(f'test_@name@.py')],
    env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd],
    protocol: 'tap', suite: suites, timeout: 1800)
endforeach
