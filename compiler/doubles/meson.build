if meson.can_run_host_binaries()
  routines_spirv = custom_target(output: 'routines_spirv.h', input: 'routines.vert',
    depend_files: ['add.glsl', 'bits.glsl', 'convert.glsl', 'divide.glsl', 'multiply.glsl',
                   '../../backend-rtl/codegen/routines.def'],
    command: [find_program('glslangValidator'), '--quiet', '--target-env', 'vulkan1.1',
              '--vn', 'routines_spirv', '-o', '@OUTPUT@', '@INPUT@'])
  compiled_routines = custom_target(output: 'compiled_routines.c', capture: true,
    command: executable('compile_routines', 'compile_routines.c', routines_spirv,
      link_with: compiler_lib, dependencies: [frontend_dep, codegen_dep]))
else
  compiled_routines = custom_target(output: 'compiled_routines.c', build_always_stale: true,
    command: [files('build_natively.sh'), meson.project_source_root(), '@PRIVATE_DIR@', '@OUTPUT@'])
endif
routines_lib = static_library('routines', compiled_routines, include_directories: root_inc, pic: true)
