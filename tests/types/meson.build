test('types', python,
  args: ['-B', '-m', 'pytest', '--tap', '-p', 'no:cacheprovider', '-o',
         f'@cli_helpers@ @quoted_tests@/frontend', meson.current_source_dir()],
  env: {'HEDDLE_COMMAND': heddle.full_path()}, depends: [heddle, heddle_icd], protocol: 'tap',
  suite: ['types', 'slow'], timeout: 600)
