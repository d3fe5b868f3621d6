# The assembler embeds the style sheet, which the compiler's own dependency list misses.
$(BUILD)/obj/analyzer/output/html_page.o: analyzer/output/page.css

.PHONY: bench-merge
## Measure the merging of 100 and 1,000 traces
bench-merge: all $(VENV)/bin/pytest
	CUDATRACE_BUILD='$(abspath $(BUILD))' PYTHONPATH=tests \
		$(VENV)/bin/python tests/bench/merge_bench.py
