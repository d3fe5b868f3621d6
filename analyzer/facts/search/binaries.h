/* The files that the search model looks at, each read once however many processes want it. */
#pragma once

#include "base/map.h"
#include "formats/elf/elf.h"

struct binary {
    const char *path;  /* real */
    const char *inode; /* device and inode as text; NULL when there is no such file */
    int error;         /* the errno that opening it gives, or 0 */
    bool is_directory;
    struct elf_file *elf; /* never NULL */
};
typedef LIST(struct binary) binary_list;

struct binaries {
    struct map by_path;
    struct map missed_in; /* folder to its names */
    struct map directories;
    binary_list opened;
};

/* Never NULL. Links to one file give one binary. */
struct binary *binaries_get(struct binaries *binaries, const char *path);
/* The same, and quicker, for a path that is known to hold no link. */
struct binary *binaries_get_real(struct binaries *binaries, const char *path);
bool binaries_has_directory(struct binaries *binaries, const char *path);
void binaries_close(struct binaries *binaries);
