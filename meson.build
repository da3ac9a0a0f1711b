project('heddle', 'c', version: '0.1.0', license: 'MIT', meson_version: '>=1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'werror=true', 'buildtype=debugoptimized',
                    'b_ndebug=false'])

cc = meson.get_compiler('c')
python = find_program('python3')
libm = cc.find_library('m')
# Folding and the emulator must round a product before adding, as the core does.
add_project_arguments('-D_GNU_SOURCE', '-ffp-contract=off', '-fvisibility=hidden', '-Wshadow',
  '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wno-missing-field-initializers', language: 'c')
# Warnings that only a later compiler gives must not stop a user's build.
if cc.version().version_compare(cc.get_id() == 'gcc' ? '>=13' : '>=15')
  add_project_arguments('-Wno-error', language: 'c')
endif
if get_option('b_sanitize').contains('address')
  add_project_arguments('-DHEDDLE_ADDRESS_SANITIZER', language: 'c')
endif
root_inc = include_directories('.')

# Each is a folder of boards/, and the name of a config.
board_names = ['ulx3s', 'ulx3s-45f', 'ulx3s-25f', 'ulx3s-12f', 'colorlight-i5', 'tang-nano-20k']

subdir('base')
subdir('ir')
subdir('frontend')
subdir('backend-rtl')
subdir('compiler')
if get_option('compiler_only')
  subdir_done()
endif
subdir('sim')
subdir('boards')
subdir('runtime')
heddle_icd = custom_target(output: 'heddle_icd.json', input: 'runtime/heddle_icd.json',
  command: ['cp', '@INPUT@', '@OUTPUT@'], depends: heddle_driver,
  install: true, install_dir: driver_folder)
subdir('cli')
heddle = executable('heddle', 'cli/main.c', dependencies: cli_dep, link_depends: [frame_meter, recorder],
  install: true)
subdir('packaging')
subdir('examples')
subdir('tests')
subdir('scripts')
