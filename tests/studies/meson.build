pytest_line = ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o', cli_helpers]
study_env = {'HEDDLE_COMMAND': heddle.full_path()}

test('descriptor lookup in shader code', python, args: [pytest_line, files('test_lookup.py')],
  env: study_env, depends: [heddle, heddle_icd], protocol: 'tap', suite: ['studies', 'slow'],
  timeout: 900)
test('tutorial text', python, args: [pytest_line, files('test_tutorial_text.py')],
  protocol: 'tap', suite: 'studies')
test('tutorial', python, args: ['-B', files('run_tutorial.py'), heddle],
  depends: [heddle, heddle_icd], suite: 'workbench', timeout: 1800)

# The driver's own tests, on the core that test_lookup.py has a model of.
foreach name : ['descriptors', 'dispatch', 'transfer']
  test(name + ' without the descriptor unit', driver_programs[name], depends: heddle_icd,
    env: driver_env + {'HEDDLE_DEVICE': 'check', 'HEDDLE_SET': 'descriptor_unit=0,lanes=4'},
    suite: ['studies', 'slow'], protocol: 'tap', timeout: 600)
endforeach
