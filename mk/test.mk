# Unit tests are cmocka programs, one for each tests/unit/*_test.c. pytest runs them and the rest.
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
PYTEST = CUDATRACE_BUILD='$(abspath $(BUILD))' CUDA_INCLUDE='$(abspath $(CUDA_INCLUDE))' \
	PATH="$$PATH:$(abspath $(DEPS_ROOT))/usr/bin" $(VENV)/bin/pytest

$(UNIT_TESTS): $(BUILD)/%: %.c $(ANALYZER_ARCHIVE) | $(DEPS_DIR)/test-tools.ready
	mkdir -p $(@D)
	$(call announce,CC,$<)
	$(CC) $(ANALYZER_FLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP $< $(ANALYZER_ARCHIVE) \
		$(ANALYZER_LIBS) $(ANALYZER_ARCHIVE) -lcmocka \
		-Wl,-rpath,'$(abspath $(DEPS_LIBDIR))' -o $@

# Other areas add what their tests need to test-programs.
.PHONY: test test-programs
test-programs: all $(UNIT_TESTS) $(VENV)/bin/pytest

## Run the tests that need no GPU and no large download
test: test-programs
	$(PYTEST) -m 'not lab and not gpu and not slow' $(TESTS)

-include $(UNIT_TESTS:=.d)
