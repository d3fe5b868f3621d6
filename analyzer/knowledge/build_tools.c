#include "knowledge/build_tools.h"

#include "base/path.h"
#include "base/text.h"

/* From Triton's runtime/build.py, torch's cpp_extension.py and _inductor/exc.py, and CMake's
 * CMakeDetermineCompiler modules; December 2026. */
// clang-format off
const struct build_tool build_tools[] = {
    {"C compiler", "CC", "gcc cc clang", NULL, "*find?C?compiler* *No?CMAKE_C_COMPILER*",
     "gcc cc $(CC) *=CMAKE_C_COMPILER-NOTFOUND", true},
    {"C++ compiler", "CXX", "g++ c++ clang++", NULL,
     "*No?working?C++?compiler* *No?CMAKE_CXX_COMPILER* *exec*cc1plus*",
     "g++ c++ $(CXX) *=CMAKE_CXX_COMPILER-NOTFOUND", true},
    {"nvcc", "CUDACXX", "nvcc", NULL, "*No?CMAKE_CUDA_COMPILER*",
     "nvcc *=nvcc *=CMAKE_CUDA_COMPILER-NOTFOUND", false},
    {"ninja", NULL, "ninja", "ninja", "*Ninja?is?required*", "ninja", false},
    {"cmake", NULL, "cmake", "cmake", "*CMake?must?be?installed* *[Cc]annot?find?CMake*", "", false},
    {0},
};
// clang-format on

bool program_is_host_compiler(const char *path)
{
    return text_matches_any(path_name(path), "cc c++ *-cc *-c++ *gcc *g++ *gcc-[0-9]* *g++-[0-9]* "
                                             "*clang *clang++ *clang-[0-9]*");
}

bool program_is_builder(const char *path)
{
    return text_matches_any(path_name(path), "make gmake ninja cmake nvcc");
}

bool path_is_source(const char *path)
{
    return path[0] != '-' && text_matches_any(path, "*.cu *.c *.cc *.cpp *.cxx");
}

/* pip; uv; build and PDM; Poetry. December 2026. */
bool path_is_of_isolated_build(const char *path)
{
    return text_matches_any(path, "*/pip-build-env-* */builds-v[0-9]*/* *[/-]build-env-* "
                                  "*/tmp???????[!/]/.venv*");
}
