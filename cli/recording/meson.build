configure_file(input: 'recorder.json', output: 'recorder.json', copy: true,
  install_dir: frame_meter_folder)
recorder = shared_module('recorder', 'layer.c', 'record_file.c', include_directories: root_inc,
  dependencies: [runtime_dep.partial_dependency(includes: true, compile_args: true),
                 dependency('threads')],
  override_options: ['b_sanitize=none'], install: true, install_dir: frame_meter_folder)
