/* What the folder of a Python package says about its compiled parts. */
#pragma once

#include "base/list.h"

/* The top-level package that a file is in; NULL when it is in none. */
const char *package_folder_of(const char *path);

/* The shared libraries in a package, but not those buried deep in it. */
string_list package_libraries(const char *folder);

/* The libraries that the package's dist-info lists in or beside it, and that do not exist. */
string_list package_lost_libraries(const char *folder, const char *dist_info);

/* True for a name such as _C.cpython-310-x86_64-linux-gnu.so under Python 3.11. */
bool library_is_for_other_python(const char *path, const char *python_version);
