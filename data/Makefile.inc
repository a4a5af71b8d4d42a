# What the desktop, the shells and systemd need.

bash_completiondir = $(datadir)/bash-completion/completions
fish_completiondir = $(datadir)/fish/vendor_completions.d
desktopdir = $(datadir)/applications

dist_bash_completion_DATA = data/completions/bash/krog data/completions/bash/krog-node
dist_fish_completion_DATA = data/completions/fish/krog.fish data/completions/fish/krog-node.fish
dist_zsh_completion_DATA = data/completions/zsh/_krog data/completions/zsh/_krog-node
dist_desktop_DATA = data/krog.desktop
dist_systemd_unit_DATA = data/krog-node.service

EXTRA_DIST += \
	data/completions/bash.in \
	data/completions/fish.in \
	data/completions/write.py \
	data/completions/zsh.in \
	data/sample-rates.xml
