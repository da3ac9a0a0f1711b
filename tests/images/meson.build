test_random_images = executable('test_random', 'test_random.c',
  'execute.c', 'generate.c', 'texels.c', dependencies: image_harness_dep, build_by_default: false)

# The system's drivers stay visible, for lavapipe, which leaks.
random_images_env = {
  'ASAN_OPTIONS': 'detect_leaks=0',
  'CMOCKA_MESSAGE_OUTPUT': 'TAP',
  'VK_ADD_DRIVER_FILES': heddle_icd.full_path(),
  'VK_LOADER_LAYERS_DISABLE': '~implicit~',
}

# The arguments are the first seed and the number of seeds.
foreach suite, arguments : {'images': ['1', '1'], 'long': ['2', '20']}
  test('random images, @0@ seeds'.format(arguments[1]), test_random_images,
    args: [files('lanes.glsl'), arguments], env: random_images_env, depends: heddle_icd,
    suite: suite, protocol: 'tap', timeout: suite == 'long' ? 0 : 600)
endforeach

test_compressed = executable('test_compressed', 'test_compressed.c', 'blocks.c',
  dependencies: image_harness_dep, build_by_default: false)
foreach device, suite : {'emu': 'images', 'check': 'long'}
  test(f'compressed images on @device@', test_compressed,
    env: random_images_env + {'HEDDLE_DEVICE': device}, depends: heddle_icd, suite: suite,
    protocol: 'tap', timeout: 1800)
endforeach
