.PHONY: bench-inspect
## Time inspect beside cuobjdump
bench-inspect: all $(VENV)/bin/pytest
	CUDATRACE_BUILD='$(abspath $(BUILD))' PYTHONPATH=tests \
		$(VENV)/bin/python tests/bench/inspect_bench.py
