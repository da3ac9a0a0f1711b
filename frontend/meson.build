spirv_headers = dependency('SPIRV-Headers')
spirv_grammars = spirv_headers.get_variable('includedir') / 'spirv/unified1'
spirv_grammar = custom_target(output: 'grammar.c',
  input: ['grammar.py', spirv_grammars / 'spirv.core.grammar.json',
          spirv_grammars / 'extinst.glsl.std.450.grammar.json'],
  command: [python, '-B', '@INPUT@', '@OUTPUT@'])

frontend_sources = files(
  'annotations.c',
  'arithmetic.c',
  'blocks.c',
  'built_ins.c',
  'capabilities.c',
  'composite.c',
  'constants.c',
  'control_flow.c',
  'conversions.c',
  'debug.c',
  'float_bits.c',
  'functions.c',
  'glsl.c',
  'graphics.c',
  'image.c',
  'integer_dot.c',
  'matrix.c',
  'memory.c',
  'mode_setting.c',
  'module.c',
  'pointers.c',
  'print.c',
  'reader.c',
  'subgroup.c',
  'synchronization.c',
  'transcendental.c',
  'types.c',
  'values.c',
  'variables.c',
)
frontend_lib = static_library('frontend', frontend_sources, spirv_grammar,
  dependencies: [ir_dep, spirv_headers], pic: true)
frontend_dep = declare_dependency(link_with: frontend_lib, dependencies: [ir_dep, spirv_headers])
