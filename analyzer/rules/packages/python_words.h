/* Packages and frameworks in words. */
#pragma once

#include "trace/trace.h"

/* "torch 2.5.1". */
const char *framework_label(const struct framework *framework);

/* "a CPU build", "a CUDA 12.4 build". */
const char *framework_flavor(const struct framework *framework);

/* "pip", "uv", "conda", "the system's package manager". */
const char *package_installer_name(const struct package *package);

bool package_is_conda(const struct package *package);
bool package_is_wheel(const struct package *package);
