# libFuzzer targets, one for each tests/fuzz/*_fuzz.c, with ASan and UBSan. Needs clang.
# `make fuzz` runs each for FUZZ_SECONDS and keeps its corpus; `make fuzz-elf` runs one.
# `make fuzz-quick` makes FUZZ_RUNS seeded runs from the seeds alone.
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ_RUNS ?= 2000

FUZZ := $(BUILD)/fuzz
FUZZ_NAMES := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_OBJECTS := $(patsubst %.c,$(FUZZ)/obj/%.o,$(ANALYZER_SOURCES))
FUZZ_COMPILE = $(FUZZ_CC) $(ANALYZER_FLAGS) -O1 -g -MMD -MP -DPOOL_LARGEST_SHARED=0 \
	-fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_OPTIONS = -timeout=60 -max_len=65536 -print_final_stats=1 -artifact_prefix=$(FUZZ)/$*-

$(FUZZ_OBJECTS): $(FUZZ)/obj/%.o: %.c | $(DEPS)
	mkdir -p $(@D)
	$(call announce,CC,$<)
	$(FUZZ_COMPILE) -fsanitize=fuzzer-no-link -c $< -o $@

$(FUZZ)/analyzer.a: $(filter-out %/cli/main.o,$(FUZZ_OBJECTS))
	rm -f $@
	$(AR) qcs $@ $^

$(FUZZ_NAMES:%=$(FUZZ)/%): $(FUZZ)/%: tests/fuzz/%_fuzz.c $(FUZZ)/analyzer.a
	$(FUZZ_COMPILE) -fsanitize=fuzzer $< $(FUZZ)/analyzer.a $(ANALYZER_LIBS) -o $@

.PHONY: fuzz fuzz-quick fuzz-seeds $(FUZZ_NAMES:%=fuzz-%) $(FUZZ_NAMES:%=fuzz-quick-%)
## Fuzz each reader for FUZZ_SECONDS
fuzz: $(FUZZ_NAMES:%=fuzz-%)
## Fuzz each reader briefly, with a fixed seed
fuzz-quick: $(FUZZ_NAMES:%=fuzz-quick-%)

fuzz-seeds: all $(VENV)/bin/pytest
	CUDATRACE_BUILD='$(abspath $(BUILD))' PYTHONPATH=tests \
		$(VENV)/bin/python tests/fuzz/seeds.py $(FUZZ)/seeds

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: $(FUZZ)/% fuzz-seeds
	mkdir -p $(FUZZ)/corpus/$*
	$< $(FUZZ_OPTIONS) -max_total_time=$(FUZZ_SECONDS) $(FUZZ)/corpus/$* $(FUZZ)/seeds/$*

$(FUZZ_NAMES:%=fuzz-quick-%): fuzz-quick-%: $(FUZZ)/% fuzz-seeds
	rm -rf $(FUZZ)/quick/$* && mkdir -p $(FUZZ)/quick/$*
	$< $(FUZZ_OPTIONS) -verbosity=0 -seed=1 -runs=$(FUZZ_RUNS) $(FUZZ)/quick/$* $(FUZZ)/seeds/$*

-include $(FUZZ_OBJECTS:.o=.d) $(FUZZ_NAMES:%=$(FUZZ)/%.d)
