/* After glibc's sysdeps/x86/cpu-features.c, and the levels of the x86-64 psABI. Features that
 * every processor with the tested ones also has are not tested. */
#include "facts/search/processor.h"

#include <sys/auxv.h>

#include "base/text.h"

const char *processor_platform(void)
{
    return (const char *)getauxval(AT_PLATFORM);
}

#ifdef __x86_64__

static bool has_level_3(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("fma");
}

static bool has_level_4(void)
{
    return has_level_3() && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl");
}

string_list processor_levels(void)
{
    string_list levels = {0};
    if (has_level_4())
        list_push(&levels, "x86-64-v4");
    if (has_level_3())
        list_push(&levels, "x86-64-v3");
    if (__builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt"))
        list_push(&levels, "x86-64-v2");
    return levels;
}

const char *processor_model(void)
{
    return __builtin_cpu_is("intel") && has_level_3() ? "haswell" : NULL;
}

string_list processor_legacy_capabilities(void)
{
    return text_words(__builtin_cpu_is("intel") && has_level_4() ? "avx512_1 x86_64" : "x86_64",
                      " ");
}

#else

string_list processor_levels(void)
{
    return (string_list){0};
}

const char *processor_model(void)
{
    return NULL;
}

string_list processor_legacy_capabilities(void)
{
    string_list capabilities = {0};
#ifdef HWCAP_ATOMICS
    if (getauxval(AT_HWCAP) & HWCAP_ATOMICS)
        list_push(&capabilities, "atomics");
#endif
    return capabilities;
}

#endif
