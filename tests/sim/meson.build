rig_dep = declare_dependency(dependencies: sim_dep,
  link_with: static_library('rig', 'rig.c', 'tile_rig.c', dependencies: sim_dep,
    build_by_default: false))
tap = {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}

foreach name : ['instructions', 'texture', 'commands']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [rig_dep, cmocka],
    build_by_default: false)
  foreach device : ['emu', 'check']
    test('@0@ on @1@'.format(name, device), program, args: device, suite: 'sim', protocol: 'tap',
      env: tap, timeout: 600)
  endforeach
endforeach

test_raster = executable('test_raster', 'test_raster.c', dependencies: [rig_dep, cmocka],
  build_by_default: false)
foreach device : ['emu', 'check']
  test('raster on ' + device, test_raster, args: device, suite: 'sim', protocol: 'tap', env: tap,
    timeout: 600)
endforeach

test_random = executable('test_random', 'test_random.c', 'random_images.c', 'random_program.c',
  dependencies: rig_dep, build_by_default: false)
test('random programs', test_random, args: ['1', '100', 'check'], suite: 'sim', timeout: 600)

test_vector_paths = executable('test_vector_paths', 'test_vector_paths.c', 'random_images.c',
  'random_program.c', dependencies: [rig_dep, cmocka, special_dep, texture_dep],
  build_by_default: false)
foreach path : vector_paths.keys()
  test('the vector path ' + path, test_vector_paths, env: {'HEDDLE_VECTORS': path}, suite: 'sim',
    timeout: 600)
  test('random programs on the path ' + path, test_random, args: ['101', '20', 'check'],
    env: {'HEDDLE_VECTORS': path}, suite: ['sim', 'slow'], timeout: 600)
endforeach

test('warp tracker', executable('test_warp_tracker', 'test_warp_tracker.c',
  dependencies: [sim_dep, cmocka], build_by_default: false), suite: 'sim', protocol: 'tap', env: tap)
test('checker', executable('test_checker', 'test_checker.c', dependencies: [rig_dep, cmocka],
  build_by_default: false), suite: 'sim', protocol: 'tap', env: tap, timeout: 600)
test('model cache', python, suite: ['sim', 'slow'], timeout: 600, args: ['-B',
  files('test_model_cache.py'), test_random, meson.project_source_root(), meson.project_build_root()])

# The other end of every config key.
smallest = ['lanes=1', 'warps=4', 'registers=64', 'shared_bytes=4096', 'cache_bytes=2048',
  'cache_ways=1', 'instruction_cache=128', 'descriptor_cache=4']
test('random programs on the smallest core', test_random, args: ['1', '30', 'check', smallest],
  suite: ['sim', 'slow'], timeout: 600)
test('raster on the smallest core', test_raster, args: ['check', smallest], suite: ['sim', 'slow'],
  protocol: 'tap', env: tap, timeout: 600)
test('random programs without the descriptor unit', test_random, suite: ['sim', 'slow'],
  args: ['1', '20', 'check', 'descriptor_unit=0', 'lanes=4'], timeout: 600)
foreach lanes : ['2', '4', '8']
  test('raster on @0@ lanes'.format(lanes), test_raster, args: ['check', 'lanes=' + lanes],
    suite: 'long', protocol: 'tap', env: tap + {'HEDDLE_ROUNDS': '100'}, timeout: 600)
  test('random programs on @0@ lanes'.format(lanes), test_random,
    args: ['1', '200', 'check', 'lanes=' + lanes], suite: 'long', timeout: 600)
endforeach
foreach shape : [['lanes=4', 'subgroup_size=8', 'shared_banks=16'],
                 ['lanes=8', 'subgroup_size=16', 'shared_banks=4'], ['shared_banks=4']]
  test('random programs with ' + ' '.join(shape), test_random, args: ['1', '200', 'check', shape],
    suite: 'long', timeout: 600)
endforeach
