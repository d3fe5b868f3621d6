# The loader tests beyond this machine's own loader. Each fetches or builds what it needs.
LOADER_TESTS = $(PYTEST) tests/loader -m slow
AARCH64_BUILD = $(BUILD)/aarch64

# Static, so that a test's LD_PRELOAD and LD_LIBRARY_PATH pass it by.
METER := $(BUILD)/tests/support/meter
$(METER): tests/support/meter.c
	mkdir -p $(@D)
	$(CC) -static -O2 -D_GNU_SOURCE $(WARNINGS) $< -o $@

test-programs: $(METER)

.PHONY: test-glibc test-aarch64 test-soak
## Run the loader tests on other releases of glibc
test-glibc: all $(METER) $(VENV)/bin/pytest
	$(LOADER_TESTS) -k 'glibc-'

## Run the loader tests under qemu
test-aarch64: all $(VENV)/bin/pytest
	$(MAKE) BUILD=$(AARCH64_BUILD) CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar all
	CUDATRACE_AARCH64='$(abspath $(AARCH64_BUILD))/bin/cudatrace' $(LOADER_TESTS) -k aarch64

## Run the long stress test and CPython's own tests
test-soak: all $(METER) $(VENV)/bin/pytest
	$(LOADER_TESTS) -k "long_soak or cpythons_own" $(TESTS)
