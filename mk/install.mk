# The installed tree can be moved: the program finds the preload from its own place.
PREFIX ?= /usr/local
DIST_DIR ?= dist
STRIP ?= $(shell $(CC) -print-prog-name=strip)
MACHINE := $(MULTIARCH:-linux-gnu=)
DIST_NAME := cudatrace-$(VERSION)-linux-$(MACHINE)
TREE = $(DESTDIR)$(PREFIX)
INSTALL_PROGRAM = install -D -m 755 -s --strip-program='$(STRIP)'
INSTALL_DATA = install -D -m 644

$(BUILD)/NOTICES: scripts/notices.sh | $(DEPS)
	scripts/notices.sh $(DEPS_ROOT) >$@

.PHONY: install dist dist-tarball dist-wheel
## Install under PREFIX
install: all
	$(call announce,INTO,"$(TREE)")
	$(INSTALL_PROGRAM) $(BUILD)/bin/cudatrace "$(TREE)/bin/cudatrace"
	$(INSTALL_PROGRAM) $(BUILD)/lib/cudatrace/cudatrace-preload.so \
		"$(TREE)/lib/cudatrace/cudatrace-preload.so"
	$(INSTALL_DATA) docs/cudatrace.1 "$(TREE)/share/man/man1/cudatrace.1"
	$(INSTALL_DATA) packaging/completion/cudatrace.bash \
		"$(TREE)/share/bash-completion/completions/cudatrace"
	$(INSTALL_DATA) packaging/completion/cudatrace.zsh "$(TREE)/share/zsh/site-functions/_cudatrace"
	$(INSTALL_DATA) LICENSE "$(TREE)/share/doc/cudatrace/LICENSE"
# A copy for oneself can do without the notices, which come from Debian's files. `dist` cannot.
ifndef CONDA_LIBRARIES
	-$(MAKE) -s $(BUILD)/NOTICES && \
		$(INSTALL_DATA) $(BUILD)/NOTICES "$(TREE)/share/doc/cudatrace/NOTICES"
endif

## Build the wheel and the tarball
dist: dist-tarball dist-wheel

dist-tarball: all $(BUILD)/NOTICES
	rm -rf $(BUILD)/$(DIST_NAME)
	$(MAKE) install DESTDIR= PREFIX=$(BUILD)/$(DIST_NAME)
	mkdir -p "$(DIST_DIR)"
	$(call announce,TAR,"$(DIST_DIR)/$(DIST_NAME).tar.gz")
	tar -C $(BUILD) --sort=name --owner=0 --group=0 -czf "$(DIST_DIR)/$(DIST_NAME).tar.gz" \
		$(DIST_NAME)

dist-wheel: all $(BUILD)/NOTICES | $(VENV)/bin/pip
	$(call announce,WHEEL,"$(DIST_DIR)")
	+WHEEL_MACHINE=$(MACHINE) $(PIP) wheel --no-deps --wheel-dir "$(DIST_DIR)" .
