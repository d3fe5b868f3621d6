"""Makes libraries and programs with any dynamic tags, far faster than a linker can.

One library and one program are compiled. Each copy then gets its own SONAME, NEEDED, RPATH and
RUNPATH by a rewrite of the dynamic section, which also allows what no linker writes: both path
tags at once.

The program's arguments are steps. "0:NAME" makes it dlopen NAME, and "N:NAME" has the library of
the Nth step do so; "-N" closes that one. It prints each result, and then what is loaded.
"""

import struct
from pathlib import Path

from support.harness import compile_c

OPENER = """
#include <dlfcn.h>
/* The barrier prevents a tail call, which would hide the caller from the loader. */
void *open_from_here(const char *name)
{
    void *handle = dlopen(name, RTLD_NOW);
    __asm__ volatile("");
    return handle;
}
"""

PROGRAM = r"""
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int show(struct dl_phdr_info *object, size_t size, void *unused)
{
    if (!strstr(object->dlpi_name, "cudatrace-preload"))
        printf("loaded %s\n", object->dlpi_name);
    return 0;
}

int main(int count, char **steps)
{
    void **handles = calloc(count, sizeof *handles);
    for (int step = 1; step < count; step++) {
        char *name;
        long by = strtol(steps[step], &name, 10);
        if (by < 0 && handles[-by]) {
            dlclose(handles[-by]);
            handles[-by] = NULL;
        } else if (by >= 0) {
            void *(*opener)(const char *) = handles[by] ? dlsym(handles[by], "open_from_here") : 0;
            handles[step] = opener ? opener(name + 1) : dlopen(name + 1, RTLD_NOW);
            printf("%s %s\n", handles[step] ? "opened" : "failed", handles[step] ? "" : dlerror());
        }
    }
    return dl_iterate_phdr(show, NULL);
}
"""

PT_DYNAMIC = 2
DT_NULL, DT_NEEDED, DT_SONAME, DT_RPATH, DT_RUNPATH, DT_FLAGS_1 = 0, 1, 14, 15, 29, 0x6FFFFFFB
DF_1_NODEFLIB = 0x800
ENTRY = struct.Struct("<qQ")

# The template's RPATH is the room for each copy's strings.
ROOM = b"@" * 8000


class Template:
    def __init__(self, path, source, *flags):
        room = ["-Wl,--disable-new-dtags", f"-Wl,-rpath,{ROOM.decode()}"]
        compile_c(path, source, *flags, *room, "-Wl,--spare-dynamic-tags=16", "-ldl")
        self.content = path.read_bytes()
        (table,) = struct.unpack_from("<Q", self.content, 32)
        size, count = struct.unpack_from("<HH", self.content, 54)
        headers = [
            struct.unpack_from("<IIQQQQ", self.content, table + size * i) for i in range(count)
        ]
        self.dynamic, length = next((h[2], h[5]) for h in headers if h[0] == PT_DYNAMIC)
        self.entries = list(ENTRY.iter_unpack(self.content[self.dynamic :][:length]))

    def stamp(self, path, soname=None, needed=(), rpath=None, runpath=None, nodeflib=False):
        wanted = [(DT_NEEDED, name) for name in needed]
        wanted += [(DT_SONAME, soname), (DT_RPATH, rpath), (DT_RUNPATH, runpath)]
        first_string = dict(self.entries)[DT_RPATH]
        strings, entries = b"", []
        for tag, text in wanted:
            if text is not None:
                entries.append((tag, first_string + len(strings)))
                strings += str(text).encode() + b"\0"
        flags = dict(self.entries).get(DT_FLAGS_1, 0) | (DF_1_NODEFLIB if nodeflib else 0)
        entries += [e for e in self.entries if e[0] not in (DT_NULL, DT_RPATH, DT_FLAGS_1)]
        entries += [(DT_FLAGS_1, flags), (DT_NULL, 0)]
        assert len(entries) <= len(self.entries) and len(strings) <= len(ROOM)

        content = bytearray(self.content.replace(ROOM, strings.ljust(len(ROOM), b"\0"), 1))
        for index, entry in enumerate(entries):
            ENTRY.pack_into(content, self.dynamic + index * ENTRY.size, *entry)
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(0o755)
        return path


class Stamps:
    def __init__(self, folder, flags=()):
        self._library = Template(folder / "library.so", OPENER, "-shared", "-fPIC", *flags)
        self._program = Template(folder / "program", PROGRAM, *flags)

    def library(self, path, **tags):
        """Its soname is its file name, unless `soname` gives another or None."""
        return self._library.stamp(path, **{"soname": Path(path).name, **tags})

    def program(self, path, **tags):
        return self._program.stamp(path, **tags)


def make_foreign(path, other_class=False):
    """Marks an ELF file as 32-bit, or else as built for s390."""
    content = bytearray(path.read_bytes())
    if other_class:
        content[4] = 1
    else:
        content[18:20] = struct.pack("<H", 22)
    path.write_bytes(content)
    return path
