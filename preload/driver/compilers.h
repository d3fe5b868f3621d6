/* The compilers that run inside a program: the driver's JIT, nvrtc and nvJitLink. */
#pragma once

#include <stdint.h>

/* How many JIT compiles have been recorded, on all threads. */
uint64_t jit_compile_count(void);
