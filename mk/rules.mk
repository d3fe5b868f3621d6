# The assembler embeds the probe, which the compiler's own dependency list misses.
$(BUILD)/obj/analyzer/cli/doctor.o: analyzer/cli/doctor_probe.py
