# tests/run installs the clients, and names their Python in HEDDLE_CLIENT_PYTHON.
test('wgpu and ncnn', python,
  args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o', cli_helpers,
         files('test_python_clients.py')],
  env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd],
  protocol: 'tap', suite: 'workbench', timeout: 900)
