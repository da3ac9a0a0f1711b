packaging_suites = {'help': ['packaging'], 'exec': ['packaging'], 'set_up': ['packaging', 'slow'],
  'manual': ['packaging', 'slow'], 'install': ['packaging', 'slow'],
  'shells': ['long'], 'shipping': ['long', 'shipping']}
foreach name, suites : packaging_suites
  test(name, python,
    args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o', cli_helpers,
           files(f'test_@name@.py')],
    env: {'HEDDLE_COMMAND': heddle.full_path()}, protocol: 'tap',
    depends: [heddle, heddle_icd, vulkan_example, compiler_shared, man_page], suite: suites,
    timeout: 'long' in suites ? 0 : 900)
endforeach
