vulkan = dependency('vulkan')
vk_xml = vulkan.get_variable('prefix') / 'share/vulkan/registry/vk.xml'

# What a client needs for the private extension. The driver itself comes through the loader.
runtime_dep = declare_dependency(include_directories: [include_directories('include'), backend_inc],
  dependencies: compiler_dep.partial_dependency(includes: true))

runtime_tables = custom_target(output: ['generated_tables.h', 'generated_tables.c'],
  input: ['generate_tables.py', vk_xml], command: [python, '-B', '@INPUT@', '@OUTPUT@'])

# Not where the loader looks by itself: a simulator must not become the desktop's GPU.
driver_folder = 'lib/heddle'
install_headers('include/heddle/vulkan_heddle.h', 'include/heddle/place.h',
  'include/heddle/debugging.h',
  'include/heddle/profile.h', '../backend-rtl/include/heddle/costs.h', subdir: 'heddle')

driver_uses = [runtime_dep, compiler_dep, library_dep, config_dep, boards_dep, libm,
               vulkan.partial_dependency(compile_args: true), dependency('threads'),
               dependency('jansson'), dependency('libxxhash'), dependency('xcb')]
version = meson.project_version().split('.')
heddle_driver = shared_library('vulkan_heddle', runtime_tables,
  'buffer.c', 'command_buffer.c', 'command_pool.c', 'descriptor_bind.c', 'descriptor_pool.c',
  'descriptor_update.c',
  'device.c', 'dispatch.c', 'event.c', 'execute.c', 'features.c', 'fence.c', 'formats.c', 'heap.c',
  'icd.c', 'image.c', 'image_blit.c', 'image_clear.c', 'image_copy.c', 'image_transfer.c',
  'compressed.c', 'image_commands2.c', 'image_view.c', 'instance.c', 'library.c', 'lint.c',
  'device_limits.c', 'render_pass_commands.c',
  'memory.c', 'messenger.c', 'object.c', 'physical_device.c', 'pipeline.c', 'places.c',
  'debug_settings.c', 'debugger.c', 'hang.c', 'mailbox.c', 'prints.c', 'trace.c',
  'pipeline_cache.c', 'pipeline_executable.c', 'pipeline_layout.c', 'properties.c', 'query_pool.c',
  'queue.c', 'sampler.c', 'semaphore.c', 'set_layout.c', 'shader_module.c', 'transfer.c',
  'batch_memory.c', 'draw.c', 'draw_routines.c', 'graphics_pipeline.c', 'graphics_state.c',
  'render_pass.c', 'rendering.c', 'layers.c', 'setup_state.c', 'segment.c', 'tile_layout.c', 'transform_feedback.c',
  'chain.c', 'geometry_stage.c', 'tessellation_stages.c',
  'attachment_formats.c', 'dynamic_rendering.c', 'dynamic_state.c', 'resolve.c',
  'pipeline_creation.c', 'private_data.c', 'submit.c',
  'profile.c', 'profile_work.c',
  'companion.c', 'screen.c', 'surface.c', 'swapchain.c',
  c_args: ['-Wno-unused-parameter', '-DDRIVER_VERSION=VK_MAKE_VERSION(@0@)'.format(','.join(version))],
  # Only the loader's entry points are exported: an application may link its own compiler.
  # The build id tells a pipeline cache of another build apart.
  link_args: '-Wl,--exclude-libs,ALL,--build-id',
  include_directories: root_inc, install: true, install_dir: driver_folder / 'runtime',
  dependencies: driver_uses)
