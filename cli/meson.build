feature_structs = custom_target(output: 'feature_structs.inc',
  input: ['vulkan/generate_features.py', vk_xml], command: [python, '-B', '@INPUT@', '@OUTPUT@'])

pixel_formats = custom_target(output: 'pixel_formats.inc',
  input: ['data/generate_formats.py', vk_xml], command: [python, '-B', '@INPUT@', '@OUTPUT@'])

page_style = custom_target(output: 'page_style.inc',
  input: ['html/embed_style.py', 'html/style.css'], command: [python, '-B', '@INPUT@', '@OUTPUT@'])

subdir('bench')
subdir('recording')

cli_needs = declare_dependency(include_directories: root_inc,
  compile_args: ['-DHEDDLE_VERSION="@0@"'.format(meson.project_version())],
  dependencies: [runtime_dep, compiler_dep, boards_dep, vulkan, libm, dependency('jansson'),
                 dependency('libpng'), dependency('threads'), dependency('libxxhash'),
                 dependency('SPIRV-Tools'), cc.find_library('stdc++')])

cli_dep = declare_dependency(dependencies: cli_needs,
  link_with: static_library('cli', feature_structs, pixel_formats, page_style,
    'amber/buffers.c', 'amber/commands.c', 'amber/lexer.c', 'amber/pipelines.c', 'amber/script.c',
    'amber/attachments.c', 'amber/draws.c', 'amber/graphics.c', 'amber/images.c',
    'amber/shaders.c', 'amber/types.c',
    'bench/interfaces.c', 'bench/loads.c',
    'bench/builds.c', 'bench/goals.c', 'bench/measure.c', 'bench/on_board.c',
    'bench/generate.c', 'bench/kernels.c', 'bench/program.c', 'bench/scaling.c', 'bench/table.c',
    'commands/bench.c', 'commands/compile.c', 'commands/counters.c', 'commands/flags.c',
    'commands/info.c', 'commands/debugging.c',
    'commands/outputs.c', 'commands/run.c', 'commands/run_flags.c', 'commands/synth.c',
    'commands/boards.c', 'commands/flash.c', 'commands/package.c', 'commands/synthesis.c',
    'commands/virtual_board.c',
    'data/layout.c', 'data/mesh.c', 'data/npy.c', 'data/obj.c',
    'data/picture.c', 'data/pixel.c', 'data/png.c', 'data/scalar.c',
    'job/bare.c', 'job/bare_images.c', 'job/names.c', 'job/scene.c', 'job/supplied.c',
    'job/bindings.c', 'job/image.c', 'job/job.c', 'job/pixels.c',
    'job/source.c', 'job/verify.c',
    'commands/exec.c', 'help/complete.c', 'help/describe.c', 'help/man_page.c',
    'html/chart.c', 'html/page.c',
    'commands/profile.c', 'profile/html.c', 'profile/json.c', 'profile/measures.c',
    'profile/profile.c', 'profile/rows.c', 'profile/source.c', 'profile/text.c',
    'profile/timeline.c',
    'recording/command.c', 'recording/names.c', 'recording/read.c', 'recording/record_file.c',
    'shader/glslang.c', 'shader/includes.c', 'shader/interface.c', 'shader/shader.c',
    'shader/inputs.c', 'shader/shadertoy.c', 'shader/spirv.c', 'shader/webgl.c',
    'commands/sweep.c', 'sweep/flags.c', 'sweep/folder.c', 'sweep/measure.c', 'sweep/ninja.c',
    'sweep/page.c', 'sweep/plan.c', 'sweep/points.c', 'sweep/provenance.c', 'sweep/results.c',
    'sweep/signals.c', 'sweep/slurm.c', 'sweep/supervise.c', 'sweep/tables.c', 'sweep/workloads.c',
    'support/failure.c', 'support/file.c', 'support/memory.c', 'support/plain_text.c',
    'support/report.c', 'support/scratch.c', 'support/tool.c',
    'vulkan/device.c', 'vulkan/environment.c', 'vulkan/execute.c', 'vulkan/gpu.c', 'vulkan/graphics.c',
    'vulkan/pipeline.c', 'vulkan/queue.c', 'vulkan/resources.c', 'vulkan/uses.c',
    dependencies: cli_needs))
