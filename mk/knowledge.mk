# Asks PyPI, so it is no part of `make test`: a new release of torch makes it fail.
.PHONY: check-knowledge
## Compare the torch tables with PyPI
check-knowledge: $(BUILD)/tests/knowledge/print_releases $(VENV)/bin/pytest
	$< | PYTHONPATH=tests $(VENV)/bin/python tests/knowledge/check_releases.py

$(BUILD)/tests/knowledge/print_releases: tests/knowledge/print_releases.c $(ANALYZER_ARCHIVE)
	mkdir -p $(@D)
	$(CC) $(ANALYZER_FLAGS) $(WARNINGS) $(CFLAGS) $^ $(ANALYZER_LIBS) -o $@
