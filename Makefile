# `make` builds build/bin/cudatrace; `make help` lists the rest. Each area adds its rules in mk/.
# Not taken from the environment, where conda's compilers give BUILD another meaning.
BUILD := build
VERSION := $(shell cat VERSION)

CFLAGS ?= -O2 -g
# CI sets WERROR=-Werror. A newer compiler's new warning must not stop a user's install.
WARNINGS := -Wall -Wextra $(WERROR) -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2

# A step prints one short line. V=1 prints its command instead, and -s nothing.
ifneq ($(V),1)
ifeq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
announce = printf '  %-5s %s\n' $1 $2
endif
.SILENT:
MAKEFLAGS += --no-print-directory
endif

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean
## Build the program and the preload
all: $(BUILD)/bin/cudatrace

# Static, so that it starts on an old cluster and under the broken search path that it examines.
STATIC := -static

include mk/deps.mk
include $(if $(CONDA_LIBRARIES),packaging/conda/libraries.mk)

ANALYZER_SOURCES := $(sort $(shell find analyzer -name '*.c'))
ANALYZER_OBJECTS := $(ANALYZER_SOURCES:%.c=$(BUILD)/obj/%.o)
ANALYZER_ARCHIVE := $(BUILD)/obj/analyzer.a
ANALYZER_MAIN := $(BUILD)/obj/analyzer/cli/main.o
ANALYZER_FLAGS = -std=gnu11 -D_GNU_SOURCE -DCUDATRACE_VERSION='"$(VERSION)"' -Ianalyzer -I. \
	$(DEPS_CPPFLAGS) $(CPPFLAGS)
ANALYZER_LIBS = $(DEPS_LDFLAGS) $(DEPS_LIBS)

$(ANALYZER_OBJECTS): $(BUILD)/obj/%.o: %.c VERSION | $(DEPS)
	mkdir -p $(@D)
	$(call announce,CC,$<)
	$(CC) $(ANALYZER_FLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(ANALYZER_ARCHIVE): $(filter-out $(ANALYZER_MAIN),$(ANALYZER_OBJECTS))
	rm -f $@
	$(AR) qcs $@ $^

# The archive comes a second time for formats/elf/libelf_repair.c.
$(BUILD)/bin/cudatrace: $(ANALYZER_MAIN) $(ANALYZER_ARCHIVE)
	mkdir -p $(@D)
	$(call announce,LD,$@)
	$(CC) $(STATIC) $(CFLAGS) $(LDFLAGS) $^ $(ANALYZER_LIBS) $(ANALYZER_ARCHIVE) -o $@

## Remove the build folder, with all that was fetched
clean:
	rm -rf $(BUILD)

include mk/test.mk
include $(filter-out mk/deps.mk mk/test.mk,$(sort $(wildcard mk/*.mk)))
-include $(ANALYZER_OBJECTS:.o=.d)
