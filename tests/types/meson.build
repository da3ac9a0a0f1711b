# The routine suite runs one test of each lowering.
routine_types = ' or '.join('16-True', '64-True', 'every_half', 'scalar_layout', 'on_request',
                            'dot_products')
foreach suite, chosen : {'types': routine_types, 'long': f'not (@routine_types@)'}
  test(suite == 'long' ? 'types_long' : 'types', python,
    args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-k', chosen, '-o',
           f'@cli_helpers@ @quoted_tests@/frontend', meson.current_source_dir()],
    env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd], protocol: 'tap',
    suite: suite, timeout: 600)
endforeach
