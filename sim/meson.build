# With the options of each; emu/vector_paths.c chooses among them.
vector_paths = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  vector_paths += {
    'avx2': ['-mavx2', '-mbmi2'],
    'avx512': ['-mavx512vl', '-mavx512dq', '-mavx512bw', '-mbmi2'],
  }
endif
emulator_uses = [device_dep, special_dep, texture_dep]
lane_libs = []
foreach name, options : vector_paths
  # The loops over lanes vectorize at -O3.
  lane_libs += static_library('lanes_' + name, 'emu/memory_unit.c', 'emu/texture_unit.c',
    'emu/warp.c', c_args: options + ['-DVECTOR_PATH=' + name], dependencies: emulator_uses,
    override_options: ['optimization=3'])
endforeach
emulator_lib = static_library('emulator', 'emu/emulator.c', 'emu/faults.c', 'emu/observer.c',
  'emu/raster.c', 'emu/vector_paths.c', link_whole: lane_libs, dependencies: emulator_uses,
  override_options: ['optimization=3'])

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
  'model/waveform.h', 'model/fst_writer.cc', 'model/coverage.h',
  install_dir: rtl_data_folder / 'sim/model')
