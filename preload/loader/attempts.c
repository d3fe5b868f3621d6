#include "preload/loader/attempts.h"

#include "preload/loader/objects.h"
#include "preload/python/python.h"
#include "preload/runtime/strings.h"
#include "preload/runtime/system.h"
#include "preload/runtime/writer.h"

#include <dlfcn.h>

enum {
    REPEATS_RECORDED = 8,
    REPEAT_SLOTS = 512,
    THREAD_SLOT_BITS = 12,
};

enum thread_flag {
    THREAD_ATTEMPTING = 1 << 0,
    THREAD_UNSCANNED = 1 << 1,
    THREAD_REPEATING = 1 << 2,
    THREAD_FLAGS = (1 << 3) - 1,
};

static _Atomic uint32_t generation;

/* Thread-local storage would use up the program's own small reserve. A slot holds a thread
 * pointer with flags in its low bits; two threads that meet in one only lose an error's text. */
static _Atomic uintptr_t thread_slots[1 << THREAD_SLOT_BITS];

static uintptr_t thread_key(void)
{
    uintptr_t pointer;
#if defined(__x86_64__)
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
#else
    __asm__("mrs %0, tpidr_el0" : "=r"(pointer));
#endif
    return pointer & ~(uintptr_t)THREAD_FLAGS;
}

static _Atomic uintptr_t *thread_slot(void)
{
    return &thread_slots[(thread_key() * 0x9e3779b97f4a7c15U) >> (64 - THREAD_SLOT_BITS)];
}

static unsigned thread_flags(void)
{
    uintptr_t flags = *thread_slot() ^ thread_key();
    return flags <= THREAD_FLAGS ? (unsigned)flags : 0;
}

static void thread_set_flags(unsigned flags)
{
    *thread_slot() = thread_key() | flags;
}

static bool count_repeat(uint32_t hash)
{
    static _Atomic uint64_t slots[REPEAT_SLOTS];

    _Atomic uint64_t *slot = &slots[hash % REPEAT_SLOTS];
    uint64_t seen = *slot;
    uint32_t count = seen >> 32 == hash ? (uint32_t)seen : 0;
    if (count == REPEATS_RECORDED)
        return true;
    *slot = (uint64_t)hash << 32 | (count + 1);
    return false;
}

void attempts_forget_repeats(void)
{
    generation++;
}

bool attempt_is_repeat(void)
{
    return thread_flags() & THREAD_REPEATING;
}

__attribute__((noinline)) static struct record_identity identity_beside(const char *file,
                                                                        const char *relative)
{
    char buffer[PATH_MAX];
    struct string_builder path = string_builder_over(buffer, sizeof buffer);
    string_append_bytes(&path, file, (size_t)(string_base_name(file) - file));
    string_append(&path, relative);
    return system_path_identity(buffer);
}

struct record_identity attempt_path_identity(const char *name, const char *requester)
{
    if (string_base_name(name) == name)
        return (struct record_identity){0};
    const char *relative = string_after(name, "$ORIGIN/");
    if (!relative)
        relative = string_after(name, "${ORIGIN}/");
    return relative ? identity_beside(requester, relative) : system_path_identity(name);
}

void attempt_begin(const char *name, int mode, bool other_namespace, const void *caller)
{
    struct python_caller python = python_take_caller();
    if (!name || !name[0]) {
        attempt_end(NULL);
        return;
    }
    /* The loader takes code outside any object, such as a JIT's, for the program's. */
    const struct object *object = objects_at(caller);
    if (object)
        python_attach_at_dlopen(object, name);
    else
        object = objects_first();

    struct record_attempt body = {
        .identity = attempt_path_identity(name, object ? object_origin(object) : ""),
        .flags = (mode & RTLD_NOLOAD ? ATTEMPT_NO_LOAD : 0) |
                 (mode & RTLD_GLOBAL ? ATTEMPT_GLOBAL : 0) |
                 (other_namespace ? ATTEMPT_NAMESPACE : 0),
    };
    const char *requester = object ? object->path : "";
    uint32_t hash = record_hash(RECORD_HASH_SEED + generation, &body, sizeof body);
    bool repeating = count_repeat(string_hash(string_hash(hash, name), requester));
    thread_set_flags(THREAD_ATTEMPTING | THREAD_UNSCANNED | (repeating ? THREAD_REPEATING : 0));
    if (!repeating)
        record_write(RECORD_ATTEMPT, &body, sizeof body,
                     RECORD_STRINGS(name, requester, python.file, python.function));
}

void attempt_end(const char *error)
{
    unsigned flags = thread_flags();
    if (!flags)
        return;
    thread_set_flags(0);
    if (error && !(flags & THREAD_REPEATING))
        record_write(RECORD_LOADER_ERROR, NULL, 0, RECORD_STRINGS(error));
}

bool attempt_take_unscanned(void)
{
    unsigned flags = thread_flags();
    if (flags & THREAD_UNSCANNED)
        thread_set_flags(flags & ~THREAD_UNSCANNED);
    return flags & THREAD_UNSCANNED;
}

bool attempts_may_be_running(void)
{
    for (size_t index = 0; index < COUNT_OF(thread_slots); index++)
        if (thread_slots[index] & THREAD_UNSCANNED)
            return true;
    return false;
}
