pointer_helpers = f'@cli_helpers@ @quoted_tests@/frontend'
foreach name : ['addresses', 'control', 'shared_memory', 'variable_pointers']
  test(name, python,
    args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o', pointer_helpers,
           files(f'test_@name@.py')],
    env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd], protocol: 'tap',
    suite: ['pointers'] + (name == 'variable_pointers' ? [] : ['slow']), timeout: 600)
endforeach
