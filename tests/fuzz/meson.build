# With -fsanitize=fuzzer-no-link, which tests/fuzz/run sets, libFuzzer supplies main.
is_fuzzing = get_option('c_args').contains('-fsanitize=fuzzer-no-link')
fuzz_seeds = custom_target('seeds', output: 'seeds', input: ['seeds.py', heddle, test_modules],
  depend_files: 'everything.amber', depends: heddle_icd,
  command: [python, '-B', '@INPUT0@', '@INPUT1@', '@OUTPUT@', test_modules])

foreach name, target : {
  'spirv': {},
  'ir': {'needs': [ir_dep, cmocka], 'libraries': ir_harness},
  'assembly': {},
  'amber': {'needs': cli_dep, 'sources': 'command.c',
            'replaces': ['read_file', 'read_text_file', 'shader_build', 'stage_reflect']},
  'npy': {'needs': cli_dep, 'sources': 'command.c'},
  'link': {'needs': [boards_dep, dependency('zlib')], 'replaces': ['port_open', 'port_set_rate']},
}
  link_args = is_fuzzing ? ['-fsanitize=fuzzer'] : []
  foreach function : target.get('replaces', [])
    link_args += f'-Wl,--wrap=@function@'
  endforeach
  program = executable(f'fuzz_@name@', f'@name@.c', target.get('sources', []),
    is_fuzzing ? [] : 'replay.c', dependencies: [target.get('needs', []), modules_dep],
    link_with: target.get('libraries', []), link_args: link_args, build_by_default: false)
  test(f'fuzz @name@', program, depends: fuzz_seeds, suite: 'fuzz',
    args: [fuzz_seeds.full_path() / name, meson.current_source_dir() / 'found' / name])
endforeach
