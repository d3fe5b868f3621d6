# The tests that need a real GPU. They run from a bundle, which needs nothing but Python, so it can
# be built here and copied to a machine that has no compiler and no network.
GPU_BUNDLE := $(BUILD)/gpu-bundle
GPU_SCRIPTS := $(patsubst tests/gpu/%,$(GPU_BUNDLE)/%,$(wildcard tests/gpu/*.py))

NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
GPU_TOOLKIT := $(if $(NVCC),$(abspath $(dir $(realpath $(NVCC)))..))
CUPTI_PLACES := $(addprefix $(GPU_TOOLKIT)/,lib64 lib extras/CUPTI/lib64)
CUPTI ?= $(if $(NVCC),$(firstword $(wildcard $(CUPTI_PLACES:=/libcupti.so.??))))

# Without a toolkit, the tests that need these programs fail.
GPU_PROGRAMS := $(if $(CUPTI),$(addprefix $(GPU_BUNDLE)/kernels-,sass ptx turing))
GPU_CODE_sass := -arch=all-major -gencode arch=compute_75,code=compute_75
GPU_CODE_ptx := -gencode arch=compute_75,code=compute_75
GPU_CODE_turing := -gencode arch=compute_75,code=sm_75

$(GPU_PROGRAMS): $(GPU_BUNDLE)/kernels-%: tests/gpu/kernels.cu
	mkdir -p $(@D)
	cp -fL $(CUPTI) $(@D)/
	$(NVCC) -O2 $(GPU_CODE_$*) -I$(dir $(CUPTI))../include $< -L$(dir $(CUPTI)) \
		-l:$(notdir $(CUPTI)) -Xlinker -rpath,'$$ORIGIN' -o $@

$(GPU_SCRIPTS): $(GPU_BUNDLE)/%: tests/gpu/%
	mkdir -p $(@D)
	cp $< $@

.PHONY: gpu-bundle test-gpu bench-gpu
## Pack the GPU tests for another machine
gpu-bundle: all $(GPU_SCRIPTS) $(GPU_PROGRAMS) $(BUILD)/tests/support/meter
	cp tests/support/footprint.py $(BUILD)/tests/support/meter $(GPU_BUNDLE)/
	install -D $(BUILD)/bin/cudatrace $(GPU_BUNDLE)/bin/cudatrace
	install -D $(PRELOAD) $(PRELOAD:$(BUILD)/%=$(GPU_BUNDLE)/%)

# TESTS takes the suite's options, such as --without jax. See docs/gpu.md.
## Test on a real GPU
test-gpu: gpu-bundle
	cd $(BUILD) && python3 gpu-bundle/suite.py $(TESTS)

## Time kernel launches on a real GPU
bench-gpu: gpu-bundle
	python3 $(GPU_BUNDLE)/launches.py
