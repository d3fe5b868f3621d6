# What the build and the tests need from outside the checkout.
CUDA_INCLUDE ?= /usr/local/cuda/include
VENV ?= $(BUILD)/venv

# Order-only prerequisites of compiling, and the flags that find what they fetched.
DEPS :=
DEPS_CPPFLAGS :=
DEPS_LDFLAGS :=

$(VENV)/bin/pytest:
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install -q pytest ruff mypy zstandard
