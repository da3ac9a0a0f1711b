boards_inc = include_directories('include')

board_list = configuration_data({'BOARD_NAMES': '"' + '", "'.join(board_names) + '"'})
board_list.set_quoted('BOARD_NAMES_TEXT', 'one of ' + ', '.join(board_names))
configure_file(output: 'board_names.h', configuration: board_list)

placer_sources = files('place/delays.c',
  'place/field.c', 'place/legalize.c', 'place/netlist.c',
  'place/place.c', 'place/refine.c', 'place/sites.c', 'place/spread.c', 'place/tiles.c',
  'place/wires.c', 'route/database.c', 'route/estimates.c', 'route/graph.c', 'route/pins.c',
  'route/route.c', 'route/search.c', 'route/trees.c', 'flow/placement.c')
placer_version = custom_target(output: 'placer_version.h', capture: true,
  input: placer_sources + files('place/layout.h', 'place/place.h', 'route/database.h',
    'route/router.h', 'place/field.h', 'place/tiles.h', 'virtual/random.h', 'flow/family.c'),
  command: [python, files('place/version.py'), '@INPUT@'])

board_lib = static_library('board', placer_sources, placer_version,
  'description.c', 'design.c', 'pll.c', 'self_test.c',
  'serial/attach.c', 'serial/frame.c', 'serial/link.c', 'serial/mirror.c', 'serial/port.c',
  'serial/serial.c', 'virtual/bridge.c', 'virtual/monitor.c', 'virtual/sdram_model.c',
  'virtual/virtual_board.c',
  'flow/bitstream.c', 'flow/core_area.c', 'flow/export.c', 'flow/family.c', 'flow/floorplan.c',
  'flow/identity.c',
  'flow/job.c', 'flow/label.c', 'flow/netlist.c', 'flow/programmer.c', 'flow/timing.c',
  'flow/toolchain.c', 'flow/units.c', 'flow/usb_port.c', 'flow/yosys.c',
  include_directories: boards_inc,
  dependencies: [sim_dep, base_dep, libm, dependency('inih'), dependency('jansson'), dependency('zlib')])

foreach folder : board_names + 'rtl'
  install_subdir(folder, install_dir: rtl_data_folder / 'boards')
endforeach
install_data('virtual/circuit.cpp', 'virtual/circuit.h', 'virtual/circuit_board.sv',
  'virtual/ecp5_cells.sv', 'virtual/gowin_cells.sv', 'virtual/netlist_cells.sv',
  'virtual/ecp5_netlist_cells.sv', 'virtual/gowin_netlist_cells.sv',
  install_dir: rtl_data_folder / 'boards/virtual')
install_data('flow/ecp5_multiplexers.v', install_dir: rtl_data_folder / 'boards/flow')

boards_dep = declare_dependency(include_directories: boards_inc, dependencies: sim_dep,
  link_with: board_lib)
