/* What a package's binaries were built for, going by tags, versions and the names of its files. */
#pragma once

#include "graph/needs.h"

/* "Python 3.10", "musl (Alpine Linux)", "aarch64"; NULL when nothing says that it is another
 * platform than its environment's. */
const char *build_other_platform(const struct trace *trace, const struct package *package);
/* The same of a compiled module's tag: "310-x86_64-linux-gnu". */
const char *module_tag_other_platform(const struct trace *trace,
                                      const struct environment *environment, const char *tag);

/* The releases of "torch" or "cuda" that it has a library each for, from the oldest. */
string_list build_variants(const struct package *package, const char *base);

/* Of a package that does not load on that torch: the other series, "2.4", that it is named for or
 * else most likely was built for. NULL when nothing tells, and for NULL. */
const char *build_likely_torch(const struct trace *trace, const struct package *package,
                               const char *torch_version);
/* The release of CUDA, "12.4", that its version or conda's build string names; else NULL. */
const char *build_named_cuda(const struct package *package);

/* It has binaries that the run loaded, and none of them holds, links or opened a part of CUDA. */
bool build_lacks_cuda(const struct trace *trace, const struct package *package);
