test_shaders = []
foreach name : ['add', 'groups', 'indexed', 'inline', 'spin', 'table', 'two_sets']
  test_shaders += embed_glsl.process('shaders' / name + '.comp')
endforeach

harness_uses = declare_dependency(compile_args: '-Wno-unused-parameter',
  include_directories: root_inc, dependencies: [cmocka, vulkan, runtime_dep, dependency('threads')])
harness_dep = declare_dependency(dependencies: harness_uses,
  link_with: static_library('harness', 'harness.c', test_shaders, dependencies: harness_uses,
    build_by_default: false))

glslang = [glslang_library, dependency('spirv'), cc.find_library('stdc++'),
           cc.find_library('glslang-default-resource-limits')]
image_harness_uses = [harness_dep, glslang, libm,
                      device_dep.partial_dependency(includes: true, sources: true)]
image_harness_dep = declare_dependency(dependencies: image_harness_uses,
  link_with: static_library('image_harness', 'glsl.c', 'image_harness.c',
    dependencies: image_harness_uses, build_by_default: false))

driver_env = {
  'CMOCKA_MESSAGE_OUTPUT': 'TAP',
  'VK_DRIVER_FILES': heddle_icd.full_path(),
  'VK_LOADER_LAYERS_DISABLE': '~implicit~',
}

# For each program: the devices that it runs on, and what else it links.
driver_tests = {
  'bindless_images': {'dependencies': image_harness_dep},
  'debugging': {'dependencies': image_harness_dep},
  'descriptors': {},
  'dispatch': {},
  'heap': {'devices': ['emu'], 'sources': files('../../runtime/heap.c')},
  'image_operations': {'dependencies': image_harness_dep},
  'image_descriptors': {'dependencies': image_harness_dep},
  'image_queries': {'devices': ['emu'], 'dependencies': image_harness_dep},
  'image_transfer': {'dependencies': image_harness_dep},
  'instance': {'devices': ['emu']},
  'many_bindings': {'dependencies': image_harness_dep},
  'pipeline_cache': {'devices': ['emu']},
  'pipelines': {'dependencies': compiler_dep},
  'sync': {},
  'transfer': {},
}
driver_programs = {}
foreach name, options : driver_tests
  program = executable('test_' + name, 'test_@0@.c'.format(name), options.get('sources', []),
    dependencies: [harness_dep, options.get('dependencies', [])], build_by_default: false)
  driver_programs += {name: program}
  foreach device : options.get('devices', ['emu', 'check'])
    test('@0@ on @1@'.format(name, device), program,
      env: driver_env + {'HEDDLE_DEVICE': device}, depends: heddle_icd, suite: 'runtime',
      protocol: 'tap', timeout: 600)
  endforeach
endforeach

# These two load the driver themselves. With a narrow bus, a swapchain allocates the most.
application_dep = declare_dependency(dependencies: harness_dep,
  link_with: static_library('application', 'application.c', 'application_drawing.c',
    embed_glsl.process('shaders/corner.vert', 'shaders/patch.tesc', 'shaders/triangle.tese',
      'shaders/captured.geom', 'shaders/printing.frag'),
    dependencies: harness_dep, build_by_default: false))
application_env = driver_env + {'HEDDLE_DEVICE': 'emu', 'HEDDLE_SET': 'memory_width_bytes=2'}
test('threads', executable('test_threads', 'test_threads.c', dependencies: application_dep,
    build_by_default: false),
  args: heddle_driver, env: application_env, suite: 'runtime', protocol: 'tap', timeout: 600)

wrapped = ['malloc', 'calloc', 'realloc', 'aligned_alloc', 'strdup', 'vasprintf', 'tsearch',
           'open_memstream', 'pthread_create', 'mmap64', 'munmap', 'heap_allocate']
short_driver = shared_module('short_driver', 'shortage.c',
  objects: heddle_driver.extract_all_objects(recursive: false), dependencies: driver_uses,
  link_args: '-Wl,--exclude-libs,ALL,--wrap=' + ',--wrap='.join(wrapped), build_by_default: false)
test_allocation = executable('test_allocation', 'test_allocation.c', dependencies: application_dep,
  build_by_default: false)
test('allocation', test_allocation,
  args: short_driver, env: application_env, suite: 'runtime', protocol: 'tap', timeout: 600)
test('allocation_in_every_stage', test_allocation, args: [short_driver, 'every stage'],
  env: application_env, suite: 'long', protocol: 'tap', timeout: 600)

test('plain Vulkan example', vulkan_example, env: driver_env, depends: heddle_icd, suite: 'runtime',
  timeout: 600)
test('vulkaninfo', find_program('env'), args: 'vulkaninfo',
  env: driver_env + {'HEDDLE_DEVICE': 'emu'}, depends: heddle_icd, suite: ['runtime', 'slow'])

# tests/boards has the tests of a board's screen, and of vkcube.
last_frame = executable('last_frame', 'last_frame.c', dependencies: dependency('xcb'),
  build_by_default: false)
presenting_dep = declare_dependency(sources: files('presenting.c'), dependencies: harness_dep)
test('swapchain', find_program('env'), env: driver_env + {'HEDDLE_DEVICE': 'emu'},
  args: ['xvfb-run', '--auto-servernum', '--server-args=-screen 0 640x480x24 -noreset',
    executable('test_swapchain', 'test_swapchain.c',
    dependencies: [presenting_dep, dependency('xcb')], build_by_default: false)],
  depends: heddle_icd, suite: 'runtime', protocol: 'tap', timeout: 600)
