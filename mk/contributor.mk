# What helps with working on the source. A target's help is the line before it that starts with ##.
.PHONY: help compile_commands.json

## List these targets
help:
	echo 'make [V=1] [BUILD=build] TARGET. TESTS passes arguments to a test target.'
	awk -F: 'help { printf "  %-22s %s\n", $$1, help } { help = /^## / ? substr($$0, 4) : "" }' \
		Makefile mk/*.mk | LC_ALL=C sort

comma := ,
json_string = "$(subst ",\",$(subst \,\\,$1))"
# The entries for the files $1, compiled with the flags $2.
compile_entries = $(foreach source,$1,{"directory": $(call json_string,$(CURDIR)), \
	"file": "$(source)", "command": $(call json_string,$(CC) $2 $(WARNINGS) -c $(source))})
COMPILE_ENTRIES = $(call compile_entries,$(filter %.c,$(PRELOAD_SOURCES)),$(PRELOAD_FLAGS)) \
	$(call compile_entries,$(ANALYZER_SOURCES) $(wildcard tests/*/*.c),$(ANALYZER_FLAGS))
COMPILE_COMMANDS ?= compile_commands.json

## Describe the build to clangd and other editors' tools
compile_commands.json: | $(DEPS)
	$(file >$(COMPILE_COMMANDS),[$(subst } {,}$(comma) {,$(COMPILE_ENTRIES))])
	$(call announce,GEN,$(COMPILE_COMMANDS))

EXAMPLES ?= recorded
.PHONY: docs
## Refresh the sample output in the docs; with EXAMPLES=lab, that from real torch
docs: all $(VENV)/bin/pytest
	CUDATRACE_BUILD='$(abspath $(BUILD))' PYTHONPATH=tests \
		$(VENV)/bin/python -m manual.examples $(EXAMPLES)
