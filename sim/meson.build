# The loops over lanes vectorize at -O3.
emulator_lib = static_library('emulator', 'emu/emulator.c', 'emu/memory_unit.c', 'emu/raster.c',
  'emu/faults.c', 'emu/observer.c', 'emu/texture_unit.c', 'emu/warp.c',
  dependencies: [device_dep, special_dep, texture_dep], override_options: ['optimization=3'])

sim_dep = declare_dependency(dependencies: config_dep,
  link_with: static_library('sim', 'host_device.c', 'livelock.c',
    'model/warp_tracker.c', 'memory.c', 'tools.c', 'emu/emu_device.c',
    'model/build.c', 'model/bus.c', 'model/load.c', 'model/rtl_device.c', 'check/checker.c',
    'check/fragments.c', 'check/races.c', 'check/results.c', 'check/written_words.c',
    'profile/blame.c', 'profile/costs.c', 'profile/emulated.c', 'profile/timeline.c',
    link_with: emulator_lib,
    dependencies: [config_dep, dependency('libxxhash'), libm]))

install_data('heddle_sim.sv', install_dir: rtl_data_folder / 'sim')
install_data('model/model.h', 'model/ports.h', 'model/shim.cpp', 'model/shim_support.h',
  'model/waveform.h', install_dir: rtl_data_folder / 'sim/model')
