compiler_inc = [include_directories('include'), backend_inc]
compiler_sources = files(
  'doubles/lower.c',
  'gather_bindings.c', 'graphics.c',
  'messages.c',
  'passes.c',
  'program.c',
  'reflect.c',
  'reflection_json.c',
  'shader.c',
  'stages/blend.c',
  'stages/depth_stencil.c',
  'stages/fragment.c',
  'stages/fragment_inputs.c',
  'stages/geometry.c',
  'stages/link.c',
  'stages/lowering.c',
  'stages/patch_link.c',
  'stages/records.c',
  'stages/multisample.c',
  'stages/routing.c',
  'stages/tessellation.c',
  'stages/tile.c',
  'stages/vertex.c',
  'stages/vertex_fetch.c',
)
compiler_lib = static_library('compiler', compiler_sources, include_directories: compiler_inc,
  dependencies: [frontend_dep, isa_dep, codegen_dep], pic: true)
subdir('doubles')
compiler_dep = declare_dependency(link_with: [compiler_lib, routines_lib],
  include_directories: compiler_inc)

# For other programs. Heddle's own link the static one.
compiler_shared = shared_library('heddle-compiler', link_whole: compiler_lib,
  link_with: routines_lib, dependencies: libm, version: meson.project_version(), install: true)
install_headers('include/heddle/compiler.h', 'include/heddle/graphics.h',
  'include/heddle/reflection.h',
  '../backend-rtl/include/heddle/config.h', '../backend-rtl/include/heddle/passes.h', '../backend-rtl/include/heddle/program.h',
  subdir: 'heddle')
import('pkgconfig').generate(libraries: ['-L${libdir}', '-lheddle-compiler'],
  name: 'heddle-compiler', description: 'SPIR-V to optimized IR, reflection and Heddle machine code')

if not get_option('compiler_only')
  subdir('library')
endif
