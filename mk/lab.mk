# Tests on real environments, which are downloaded once into $CUDATRACE_LAB. See docs/testing.md.
.PHONY: test-lab test-lab-quick lab-fixtures

## Test on all the real environments (large downloads)
test-lab: test-programs
	$(PYTEST) -m lab $(TESTS)

## Test on one real torch
test-lab-quick: test-programs
	$(PYTEST) -m 'lab and quick' $(TESTS)

# Records the traces that `make test` replays. CASES names some; the default is all.
## Record the traces of the lab cases in CASES
lab-fixtures: test-programs
	CUDATRACE_BUILD='$(abspath $(BUILD))' PYTHONPATH=tests $(VENV)/bin/python -m lab.fixtures $(CASES)
