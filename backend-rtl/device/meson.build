device_layouts = files('layouts.py')
device_layouts_h = custom_target(output: 'layouts.h', input: 'generate_layouts.py',
  depend_files: device_layouts, command: [python, '-B', '@INPUT@', '@OUTPUT@'])
device_formats = files('formats.py')
device_formats_h = custom_target(output: 'formats.h', input: 'generate_formats.py',
  depend_files: device_formats, command: [python, '-B', '@INPUT@', '@OUTPUT@'])
config_files = files('configs/default.ini')
foreach board : board_names
  config_files += files('../../boards' / board / 'core.ini')
endforeach
named_configs = custom_target(output: 'named_configs.inc', input: config_files,
  command: [python, files('embed_configs.py'), '@OUTPUT@', '@INPUT@'])

# Layouts, formats and occupancy. Like the instruction set, they need only libc.
device_dep = declare_dependency(sources: [device_layouts_h, device_formats_h], dependencies: isa_dep,
  link_with: static_library('device', 'occupancy.c', 'suitability.c', device_layouts_h, dependencies: isa_dep))

if get_option('compiler_only')
  subdir_done()
endif

rtl_generated_names = []
foreach package : rtl_generated
  rtl_generated_names += '"@0@"'.format(package.full_path().split(meson.project_build_root() + '/')[1])
endforeach
rtl_locations = configuration_data({'RTL_GENERATED': ', '.join(rtl_generated_names)})
rtl_locations.set_quoted('RTL_SOURCE_ROOT', meson.project_source_root())
rtl_locations.set_quoted('RTL_BUILD_ROOT', meson.project_build_root())
rtl_locations.set_quoted('RTL_DATA_FOLDER', rtl_data_folder)
configure_file(output: 'rtl_locations.h', configuration: rtl_locations)

# Config files and the list of RTL sources.
config_dep = declare_dependency(dependencies: device_dep,
  link_with: static_library('config', 'config_file.c', 'config_keys.c', 'rtl_sources.c', named_configs, rtl_generated,
    dependencies: [device_dep, dependency('inih'), dependency('dl')]))
