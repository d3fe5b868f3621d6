/* The GPU code in the files and folders that the user named. */
#pragma once

#include "base/map.h"
#include "facts/gpu_code/inventory.h"

/* A file or folder that could not be read, or not all of it. */
struct problem {
    const char *path;
    const char *cause;
    bool is_failure; /* of what was asked for by name, as against a file met in a folder */
};

struct survey {
    const struct machine *machine; /* NULL without --gpu */
    code_inventory_list files;     /* those that were named, and those that hold GPU code */
    LIST(struct problem) problems;
    size_t files_read;
    size_t packed_count; /* wheels and conda packages in the folders, which are not opened */

    const char *extracted_to; /* NULL without --extract */
    size_t extracted_count;

    struct map seen; /* by device and inode */
};

/* Adds a file, or all under a folder. Links are followed, and each file counts once. */
void survey_add(struct survey *survey, const char *path);

/* Keeps copies of the strings, in the current pool. */
void survey_add_problem(struct survey *survey, const char *path, const char *cause,
                        bool is_failure);
