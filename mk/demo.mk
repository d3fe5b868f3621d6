# A C program on the libcudart of NVIDIA's wheel.
$(BUILD)/examples/runtime_version: examples/runtime_version.c | $(RUNTIME_DIR)/include/cuda.h
	mkdir -p $(@D)
	$(CC) $(WARNINGS) $(CFLAGS) $< $(RUNTIME_DIR)/lib/libcudart.so.12 \
		-Wl,-rpath,'$(abspath $(RUNTIME_DIR))/lib' -o $@

.PHONY: demo
## Trace a program that loads NVIDIA's libcudart
demo: all $(BUILD)/examples/runtime_version
	$(BUILD)/bin/cudatrace -o $(BUILD)/demo.trace $(BUILD)/examples/runtime_version
