# `make lint` checks every file; FILES="a.c b.py" checks some. `make format` takes FILES too.
FILES ?= $(shell git ls-files --cached --others --exclude-standard)
LINT_C = $(filter %.c,$(FILES))
LINT_FORMATTED = $(filter %.c %.h %.cu %.cpp,$(FILES))
LINT_PYTHON = $(filter %.py,$(FILES))
LINT_TYPED = $(filter-out tests/%,$(LINT_PYTHON))
LINT_SHELL = $(filter %.sh %.bash .ci/run,$(FILES))
LINT_JOBS ?= $(shell nproc)
# The static analyzer gets a smaller budget of paths than its default, which is too slow for CI.
LINT_FLAGS = $(ANALYZER_FLAGS) -isystem $(CUDA_INCLUDE) -Wall -Wextra \
	-Xclang -analyzer-config -Xclang max-nodes=20000

$(VENV)/bin/ruff: scripts/lint-requirements.txt | $(VENV)/bin/pytest
	$(call announce,PIP,$<)
	$(PIP) install -r $<
	touch $@

.PHONY: lint format
## Run the linters on every file, or on FILES
lint: $(VENV)/bin/ruff | $(DEPS)
	$(if $(LINT_FORMATTED),clang-format --dry-run --Werror $(LINT_FORMATTED))
	$(if $(LINT_PYTHON),$(VENV)/bin/ruff check -q $(LINT_PYTHON))
	$(if $(LINT_PYTHON),$(VENV)/bin/ruff format -q --diff $(LINT_PYTHON))
	$(if $(LINT_TYPED),$(VENV)/bin/mypy $(LINT_TYPED))
	$(if $(LINT_SHELL),shellcheck $(LINT_SHELL))
	$(if $(LINT_C),printf '%s\n' $(LINT_C) | \
		xargs -P $(LINT_JOBS) -I @ clang-tidy --quiet @ -- $(LINT_FLAGS) -fno-caret-diagnostics)

## Format every file, or FILES
format: $(VENV)/bin/ruff
	$(if $(LINT_FORMATTED),clang-format -i $(LINT_FORMATTED))
	$(if $(LINT_PYTHON),$(VENV)/bin/ruff format -q $(LINT_PYTHON))
