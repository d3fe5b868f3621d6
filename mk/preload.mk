# The shared object that runs inside the traced process. It links with nothing, not even libc.
PRELOAD := $(BUILD)/lib/cudatrace/cudatrace-preload.so
PRELOAD_SOURCES := $(sort $(wildcard preload/*/*.c preload/*/*.S))
PRELOAD_OBJECTS := $(PRELOAD_SOURCES:%=$(BUILD)/obj/%.o)
PRELOAD_MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

# Not CFLAGS: a sanitizer, coverage or a distribution's hardening would each need a runtime.
PRELOAD_CFLAGS ?= -O2 -g
PRELOAD_FLAGS_x86_64 := -fcf-protection=full
PRELOAD_FLAGS_aarch64 := -mbranch-protection=standard -mno-outline-atomics
PRELOAD_FLAGS = -std=gnu11 -D_GNU_SOURCE -I. -isystem $(CUDA_INCLUDE) -fPIC -ffreestanding \
	-fvisibility=hidden -fno-stack-protector -fasynchronous-unwind-tables -U_FORTIFY_SOURCE \
	$(PRELOAD_FLAGS_$(PRELOAD_MACHINE))
PRELOAD_VERSIONS := $(wildcard preload/$(PRELOAD_MACHINE).map)
PRELOAD_LINK_FLAGS := -shared -nostdlib -Wl,-Bsymbolic,-z,defs,-z,now,-z,relro,--hash-style=both \
	$(PRELOAD_VERSIONS:%=-Wl,--version-script=%)

all: $(PRELOAD)

$(PRELOAD_OBJECTS): $(BUILD)/obj/%.o: % | $(DEPS)
	mkdir -p $(@D)
	$(call announce,CC,$<)
	$(CC) $(PRELOAD_FLAGS) $(WARNINGS) $(PRELOAD_CFLAGS) -MMD -MP -c $< -o $@

$(PRELOAD): $(PRELOAD_OBJECTS) $(PRELOAD_VERSIONS)
	mkdir -p $(@D)
	$(call announce,LD,$@)
	$(CC) $(PRELOAD_LINK_FLAGS) $(PRELOAD_OBJECTS) -o $@

-include $(PRELOAD_OBJECTS:.o=.d)
