/* Reads ELF files as the loader does, through their program headers, and touches only the pages
 * that it needs. A damaged file gives what it still holds. */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/list.h"

enum elf_state {
    ELF_UNREADABLE,
    ELF_EMPTY,
    ELF_NOT_ELF,
    ELF_CORRUPT,   /* the magic number, then a header that makes no sense */
    ELF_TRUNCATED, /* shorter than its header and program headers say */
    ELF_INTACT,
};

/* The structure and its strings come from the pool, and stay valid after elf_close. */
struct elf_file {
    enum elf_state state;
    int error; /* errno, when it is unreadable */
    uint64_t size;
    uint64_t expected_size; /* where its last segment ends */
    bool lacks_sections;    /* its header promises some that it does not hold; it can still load */

    int bits; /* 32 or 64; 0 without a header */
    bool big_endian;
    int os_abi;  /* ELFOSABI_* */
    int machine; /* EM_* */
    int type;    /* ET_* */

    const char *interpreter;
    bool is_static;        /* a program that starts without a loader */
    bool executable_stack; /* PT_GNU_STACK asks for one */
    bool has_dynamic;
    const char *soname;
    string_list needed;
    const char *rpath; /* as stored, also when a RUNPATH makes the loader ignore it */
    const char *runpath;
    uint64_t flags_1; /* DF_1_* */
    bool binds_now;

    struct elf_reader *reader;
};

/* Never NULL: look at `state`. Every function below takes a file in any state, closed too. */
struct elf_file *elf_open(const char *path);
/* The same with read-ahead off, for visiting scattered headers: a twentieth of the disk reads. */
struct elf_file *elf_open_sparse(const char *path);
/* The bytes are not copied, and must last until elf_close. */
struct elf_file *elf_open_bytes(const void *data, size_t size);
void elf_close(struct elf_file *file);

/* The CPU that it is for, as uname -m has it; NULL for one that is not known. */
const char *elf_machine_name(const struct elf_file *file);

/* A part of the file, valid until elf_close. `data` is NULL when there is no such part. */
struct elf_bytes {
    const unsigned char *data;
    size_t size;
};

/* The whole file, ELF or not. */
struct elf_bytes elf_contents(const struct elf_file *file);
/* From a virtual address to the end of what the file holds of that segment. */
struct elf_bytes elf_bytes_at(const struct elf_file *file, uint64_t address);
/* The description of the first note of that owner, such as "GNU", and type. */
struct elf_bytes elf_note(const struct elf_file *file, const char *owner, uint32_t type);
/* The description of the first note in a section, such as ".note.cuda.fwd_compatibility". */
struct elf_bytes elf_section_note(const struct elf_file *file, const char *section_name);

/* Turns read-ahead on again, before going through much of the file. */
void elf_read_ahead(const struct elf_file *file);
/* Gives back the memory that reading a part of a mapped file took. It can still be read. */
void elf_release(const struct elf_file *file, struct elf_bytes bytes);

struct elf_section {
    const char *name;       /* valid until elf_close */
    struct elf_bytes bytes; /* none for .bss and the like */
    bool is_cut;            /* it goes past the end of the file */
};

/* 0 when the section headers were stripped or cut off. */
size_t elf_section_count(const struct elf_file *file);
bool elf_section_at(const struct elf_file *file, size_t index, struct elf_section *section);
struct elf_bytes elf_section(const struct elf_file *file, const char *name);

/* An entry of the version definitions or of the version needs. From the pool. */
struct elf_symbol_version {
    const char *name; /* "GLIBCXX_3.4.30" */
    const char *file; /* the library that a need is asked from; NULL for a definition */
    bool weak;
    unsigned index;
};
typedef LIST(struct elf_symbol_version) elf_version_list;

/* Without the base definition, which only repeats the soname. */
const elf_version_list *elf_defined_versions(const struct elf_file *file);
const elf_version_list *elf_needed_versions(const struct elf_file *file);

struct elf_symbol {
    const char *name; /* valid until elf_close: copy it to keep it */
    bool defined;
    bool weak;
    bool local;
    int type; /* STT_* */
    uint64_t address;
    uint64_t size;
    const char *version;      /* from the pool; NULL when it has none */
    const char *version_file; /* the library that a needed version is asked from */
    bool version_hidden;      /* name@VERSION, as against the default name@@VERSION */
};

/* The dynamic symbols. elf_symbol_at is false for the null symbol and for a damaged one. */
size_t elf_symbol_count(const struct elf_file *file);
bool elf_symbol_at(const struct elf_file *file, size_t index, struct elf_symbol *symbol);
/* For each symbol, whether the loader looks it up for this file. It does so even for the file's
 * own, unless they were bound when it was linked. */
const bool *elf_relocated_symbols(const struct elf_file *file);

/* Finds through the hash table the definition that the loader would bind a reference to. With a
 * version, that is one of that version or of none; without, the default version, else the oldest.
 * `symbol` may be NULL. */
bool elf_find_symbol(const struct elf_file *file, const char *name, const char *version,
                     struct elf_symbol *symbol);
