# What is installed besides the programs and the RTL. Data keeps its name in the project, under
# share/heddle, and is found relative to the program, so a prefix can be moved.
if get_option('bindir').contains('/') or get_option('datadir').startswith('/')
  error('bindir must be a folder of the prefix itself, and datadir must be inside the prefix')
endif

foreach folder : ['docs', 'examples', 'tests/bench']
  install_subdir('..' / folder, install_dir: rtl_data_folder / folder, strip_directory: true,
    exclude_files: ['meson.build', 'vulkan/meson.build'])
endforeach
install_data('../README.md', '../LICENSE', install_dir: rtl_data_folder)

man_page = []
if meson.can_run_host_binaries()
  man_page = custom_target(output: 'heddle.1', command: [heddle, '--man-page'], capture: true,
    install: true, install_dir: get_option('mandir') / 'man1')
endif

install_data('../cli/help/heddle.bash', rename: 'heddle',
  install_dir: get_option('datadir') / 'bash-completion/completions')
# Debian's zsh has a folder of its own for what packages bring.
install_data('../cli/help/_heddle', install_dir: get_option('datadir') / 'zsh' /
  (get_option('prefix') == '/usr' ? 'vendor-completions' : 'site-functions'))
install_data('../cli/help/heddle.fish',
  install_dir: get_option('datadir') / 'fish/vendor_completions.d')
