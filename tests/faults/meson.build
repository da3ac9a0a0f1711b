test('the faults can still be planted', python, suite: ['faults', 'slow'],
  args: ['-B', files('plant.py'), '--check', meson.project_build_root()])
