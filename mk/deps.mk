# What the build and the tests need. Whatever the machine lacks is fetched under $(DEPS_DIR).
DEPS_DIR ?= $(BUILD)/deps
DEPS_ROOT := $(DEPS_DIR)/root
VENV ?= $(BUILD)/venv
PIP = $(VENV)/bin/python -m pip --quiet --disable-pip-version-check

MULTIARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))-linux-gnu
DEPS_LIBDIR := $(DEPS_ROOT)/usr/lib/$(MULTIARCH)
DEPS_CPPFLAGS := -isystem $(DEPS_ROOT)/usr/include
DEPS_LDFLAGS := -L$(DEPS_LIBDIR)
DEPS_LIBS := -lelf -lz -lzstd -llz4 -ljansson -lnettle -liberty -lm

# NVIDIA's own wheel has the cuda.h to fall back on, and the demo's libcudart.
RUNTIME_WHEEL := nvidia-cuda-runtime-cu12==12.4.127
RUNTIME_DIR := $(DEPS_DIR)/site-packages/nvidia/cuda_runtime
ifndef CUDA_INCLUDE
CUDA_INCLUDE := $(or $(shell scripts/find-cuda-header.sh),$(RUNTIME_DIR)/include)
endif

# Order-only prerequisites of compiling.
DEPS := $(DEPS_DIR)/libraries.ready $(filter $(RUNTIME_DIR)/%,$(CUDA_INCLUDE)/cuda.h)

$(DEPS_DIR)/libraries.ready:
	CC='$(CC) $(CPPFLAGS) $(LDFLAGS)' scripts/get-libraries.sh $(DEPS_ROOT) $(DEPS_LIBS)
	touch $@

$(DEPS_DIR)/test-tools.ready: | $(DEPS_DIR)/libraries.ready
	CC='$(CC)' scripts/get-test-tools.sh $(DEPS_ROOT)
	touch $@

$(VENV)/bin/pip:
	scripts/get-pip.sh $(VENV) $(DEPS_DIR)/python

$(VENV)/bin/pytest: tests/requirements.txt | $(VENV)/bin/pip
	$(call announce,PIP,$<)
	$(PIP) install -r $<
	touch $@

$(RUNTIME_DIR)/include/cuda.h: | $(VENV)/bin/pip
	$(call announce,PIP,$(RUNTIME_WHEEL))
	$(PIP) install --no-deps --upgrade --target $(DEPS_DIR)/site-packages $(RUNTIME_WHEEL)
