pointer_helpers = f'@cli_helpers@ @quoted_tests@/frontend'
# Only the first needs no Verilator model.
foreach run : [['variable pointers', files('test_variable_pointers.py'), []],
               ['addresses, shared memory and control',
                files('test_addresses.py', 'test_shared_memory.py', 'test_control.py'), ['slow']]]
  test(run[0], python,
    args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o', pointer_helpers, run[1]],
    env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd], protocol: 'tap',
    suite: ['pointers'] + run[2], timeout: 600)
endforeach
