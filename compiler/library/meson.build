commands_glsl = custom_target(output: 'commands.glsl',
  input: ['generate_commands.py', device_layouts],
  command: [python, '-B', '@INPUT@', '@OUTPUT@'])
# Relative, since glslang pastes it into a #line, where a quote in the checkout's path would end it.
commands_folder = meson.current_build_dir().split(meson.global_build_root() + '/')[1]

# NAME.comp becomes NAME.h, which defines the array NAME_spirv.
embed_glsl = generator(find_program('glslangValidator'),
  output: '@BASENAME@.h', depfile: '@BASENAME@.d', depends: commands_glsl,
  arguments: ['--quiet', '--target-env', 'vulkan1.1', '--vn', '@BASENAME@_spirv',
              '-I' + commands_folder,
              '--depfile', '@DEPFILE@', '-o', '@OUTPUT@', '@EXTRA_ARGS@', '@INPUT@'])

# A module of its own, so that a tile of one sample does not wait for that code to be compiled.
multisampled_tile = custom_target(input: 'tile.comp', output: 'multisampled_tile.h',
  depfile: 'multisampled_tile.d', depends: commands_glsl,
  command: [find_program('glslangValidator'), '--quiet', '--target-env', 'vulkan1.1',
            '--vn', 'multisampled_tile_spirv', '-DMULTISAMPLED', '-I' + commands_folder,
            '--depfile', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'])

library_dep = declare_dependency(include_directories: root_inc,
  link_with: static_library('library', 'library.c', multisampled_tile,
    include_directories: root_inc,
    sources: embed_glsl.process('copy.comp', 'copy_queries.comp', 'fill.comp', 'present.comp',
      'blit.comp', 'clear_image.comp', 'copy_box.comp', 'decode_blocks.comp', 'resolve.comp',
      'find_strips.comp', 'setup.comp',
      'assemble.comp', 'plan_geometry.comp', 'gather_primitives.comp',
      'plan_patches.comp', 'tessellate.comp',
      'batch.comp', 'feedback.comp', 'plan_tiles.comp', 'select_layer.comp', 'tile.comp')))
