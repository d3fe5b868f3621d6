/* Which builds of torch were released, what each needs, and what goes with it. Of a release outside
 * the table nothing is known: every answer is NULL. `make check-knowledge` checks the table. */
#pragma once

#include <stdbool.h>

#include "base/list.h"

/* The `pytorch` conda channel has no later series (pytorch issue 138506). */
#define LAST_TORCH_ON_PYTORCH_CHANNEL "2.5"

struct torch_release {
    const char *version;     /* the last patch release of its series */
    const char *cuda_builds; /* on PyTorch's own index, with a space between each two */
    const char *pypi_cuda;
    const char *oldest_python; /* of those that torchvision has wheels for too */
    const char *newest_python;
    const char *oldest_glibc;
};
/* In ascending order, ended by a zeroed row. */
extern const struct torch_release torch_releases[];

/* The row of that version's series. */
const struct torch_release *torch_release_of(const char *version);

/* The CUDA version of PyPI's wheel for a `uname -m`; NULL too for a CPU wheel. */
const char *torch_pypi_cuda(const char *version, const char *machine);

/* Those whose releases follow torch's, as text_matches_any takes them. */
#define TORCH_COMPANIONS "torchvision torchaudio"
bool torch_is_companion(const char *package_name);
/* The release of a companion, or torchcodec, that goes with a torch. It may end in ".*". */
const char *torch_companion(const char *package_name, const char *torch_version);

struct torch_build {
    const char *version; /* "2.5.1"; NULL when no build suits */
    const char *cuda;    /* "12.4" */
    bool on_pypi;        /* what a plain `pip install torch==version` gives */
};

/* Where a build is to run. What is unknown, and so zeroed, rules nothing out. */
struct torch_host {
    long driver_cuda_major;
    string_list archs; /* "sm_90" */
    string_list pythons;
    const char *glibc;
    const char *machine; /* as `uname -m` prints it */
};

/* A CUDA build that the host can run, as near to `version` as there is one. */
struct torch_build torch_build_near(const struct torch_host *host, const char *version);
/* The same, among the builds of that very version. */
struct torch_build torch_build_of(const struct torch_host *host, const char *version);
