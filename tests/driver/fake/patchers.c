/* Stands for libraries that take over a function by rewriting memory. Each counts the calls that
 * reach it, and passes them on. x86-64 only. */
#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum {
    JUMP_SIZE = 14,
    PAGE = 4096,
};

typedef long any_function(long, long, long, long);

int patched_calls;
static any_function *original;
static unsigned char saved[JUMP_SIZE];

static void make_writable(void *address)
{
    mprotect((void *)((uintptr_t)address & -PAGE), PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
}

static void write_jump(void *at, void *target)
{
    memcpy(at, "\xff\x25\0\0\0\0", JUMP_SIZE - sizeof target);
    memcpy((char *)at + JUMP_SIZE - sizeof target, &target, sizeof target);
}

static long count(long first, long second, long third, long fourth)
{
    patched_calls++;
    return original(first, second, third, fourth);
}

/* The length of an instruction that is known to mean the same elsewhere, or 0. */
static size_t movable_length(const unsigned char *code)
{
    return memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : code[0] == 0x90 ? 1 : 0;
}

/* As UCX does: moves the first instructions aside, and gives up at one that it does not know. */
int patch_by_moving(unsigned char *function)
{
    size_t moved = 0;
    for (size_t length; moved < JUMP_SIZE; moved += length)
        if (!(length = movable_length(function + moved)))
            return -1;
    char *aside =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON, -1, 0);
    memcpy(aside, function, moved);
    write_jump(aside + moved, function + moved);
    original = (any_function *)aside;
    make_writable(function);
    make_writable(function + JUMP_SIZE);
    write_jump(function, count);
    return 0;
}

static long restore_and_count(long first, long second, long third, long fourth)
{
    memcpy(original, saved, JUMP_SIZE);
    long result = count(first, second, third, fourth);
    write_jump(original, restore_and_count);
    return result;
}

/* As subhook does: puts the bytes back for the length of each call. */
int patch_by_restoring(unsigned char *function)
{
    original = (any_function *)function;
    memcpy(saved, function, JUMP_SIZE);
    make_writable(function);
    make_writable(function + JUMP_SIZE);
    write_jump(function, restore_and_count);
    return 0;
}

static uintptr_t dynamic_value(const struct link_map *map, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = map->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_un.d_val;
}

/* As plthook and GOTCHA do: rewrites a library's own slot for `name`. */
int patch_slot(void *library, const char *name)
{
    struct link_map *map;
    dlinfo(library, RTLD_DI_LINKMAP, &map);
    const Elf64_Rela *slots = (const void *)dynamic_value(map, DT_JMPREL);
    const Elf64_Sym *symbols = (const void *)dynamic_value(map, DT_SYMTAB);
    const char *names = (const char *)dynamic_value(map, DT_STRTAB);
    for (size_t index = 0; index < dynamic_value(map, DT_PLTRELSZ) / sizeof *slots; index++) {
        if (strcmp(names + symbols[ELF64_R_SYM(slots[index].r_info)].st_name, name) != 0)
            continue;
        any_function **slot = (void *)(map->l_addr + slots[index].r_offset);
        make_writable(slot);
        original = *slot;
        *slot = count;
        return 0;
    }
    return -1;
}
