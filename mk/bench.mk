# BENCH takes the benchmark's options, such as --instructions. See docs/performance.md.
.PHONY: bench
## Measure the cost of tracing, beside its peers
bench: all $(VENV)/bin/pytest bench-doctor
	CUDATRACE_BUILD='$(abspath $(BUILD))' PYTHONPATH=tests \
		$(VENV)/bin/python tests/bench/overhead_bench.py $(BENCH)
	CUDATRACE_BUILD='$(abspath $(BUILD))' PYTHONPATH=tests \
		$(VENV)/bin/python tests/bench/path_calls_bench.py
	CUDATRACE_BUILD='$(abspath $(BUILD))' PYTHONPATH=tests \
		$(VENV)/bin/python tests/bench/scale_bench.py

.PHONY: bench-errors
## Measure the cost of a logged Python error
bench-errors: all $(VENV)/bin/pytest
	CUDATRACE_BUILD='$(abspath $(BUILD))' PYTHONPATH=tests \
		$(VENV)/bin/python tests/bench/logged_errors_bench.py

.PHONY: bench-doctor
## Measure doctor on real environments
bench-doctor: all $(VENV)/bin/pytest
	CUDATRACE_BUILD='$(abspath $(BUILD))' PYTHONPATH=tests \
		$(VENV)/bin/python tests/bench/doctor_bench.py
