# Answers questions about versions and markers, for tests/packages/test_oracle.py.
$(BUILD)/tests/packages/judge: tests/packages/judge.c $(ANALYZER_ARCHIVE)
	mkdir -p $(@D)
	$(CC) $(ANALYZER_FLAGS) $(WARNINGS) $(CFLAGS) $^ $(ANALYZER_LIBS) -o $@

test-programs: $(BUILD)/tests/packages/judge

.PHONY: bench-packages
bench: bench-packages
## Measure the reading of installed packages
bench-packages: all $(VENV)/bin/pytest
	CUDATRACE_BUILD='$(abspath $(BUILD))' PYTHONPATH=tests \
		$(VENV)/bin/python tests/bench/packages_bench.py
