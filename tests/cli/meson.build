# The command's behaviour, and the whole stack through it. Only the first group, which needs no
# Verilator model, runs under the sanitizers too.
cli_tests = {
  'bad_input': [], 'bare_shader': [], 'compile': [], 'script': [], 'figures': [],
  'bare_images': [], 'drawing': [], 'machine_code_images': [], 'script_images': [],
  'bench': ['slow'], 'corpus': ['slow'], 'descriptors': ['slow'], 'examples': ['slow'],
  'lint': ['slow'], 'printf': [], 'hangs': ['slow'], 'interrupts': ['slow'],
  'saved_files': [], 'trace': ['slow'],
  'precision': ['slow'], 'shaders': ['slow'], 'subgroups': ['slow'],
}
foreach name, suites : cli_tests
  test(name, python,
    args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', files(f'test_@name@.py')],
    env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd],
    protocol: 'tap', suite: ['cli'] + suites, timeout: 900)
endforeach

# These need models of their own.
test('waveforms', python,
  args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', files('test_waveforms.py')],
  env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd],
  protocol: 'tap', suite: 'workbench', timeout: 900)
