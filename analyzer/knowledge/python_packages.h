/* What the metadata of Python packages does not say. Rules work without a row here; with one, they
 * know which way to move. Names of packages are normalized. */
#pragma once

#include <stdbool.h>

/* Whether a package that is not installed would be imported under that name. */
bool module_may_come_from(const char *module, const char *package);

/* A name that only some releases of a package have. */
struct moved_name {
    const char *names; /* patterns of whole names, as an import misses them */
    const char *package;
    const char *range; /* of the releases that have them */
    const char *sign;  /* a pattern of the package's own message, where it has one */
};
const struct moved_name *moved_name_of(const char *name, const char *message);

/* A package that is a lesser build, and how to get the full one. */
struct lesser_build {
    const char *package;
    const char *pypi;  /* a wheel by the same makers, or NULL */
    const char *conda; /* on conda-forge, or NULL */
    const char *advice;
};
const struct lesser_build *lesser_build_of(const char *package);

/* It refuses to import beside a torch of another CUDA minor. */
bool extension_demands_cuda_minor(const char *module);
/* It is of no use without its compiled part. Not torchaudio, which conda-forge also ships pure. */
bool extension_is_always_compiled(const char *module);
/* Its main operators have GPU kernels. torchaudio is of full use without any. */
bool extension_needs_gpu_code(const char *module);
