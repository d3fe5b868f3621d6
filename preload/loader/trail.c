#include "preload/loader/trail.h"

#include "preload/runtime/strings.h"
#include "preload/runtime/system.h"
#include "preload/runtime/writer.h"

enum {
    FOLDERS_MAX = 256,
    FOLDERS_TEXT_MAX = 32 << 10,
    LISTS_REMEMBERED = 64,
};

/* Each folder ends in its slash. */
static struct {
    uint32_t stage;
    const char *folders[FOLDERS_MAX];
    size_t count;
    char text[FOLDERS_TEXT_MAX];
    size_t size;
} misses;

/* For the processor at hand: ld.so(8), "Hardware capabilities", and glibc's dl-procinfo.c. */
static bool may_be_subfolder(const char *folder)
{
    static const char *const ends[] = {"/tls/",      "/x86_64/",  "/haswell/", "/xeon_phi/",
                                       "/avx512_1/", "/aarch64/", "/atomics/"};
    for (size_t index = 0; index < COUNT_OF(ends); index++)
        if (string_ends_with(folder, ends[index]))
            return true;
    return string_contains(folder, "/glibc-hwcaps/");
}

void trail_begin(void)
{
    misses.count = misses.size = 0;
}

static void record_misses(void)
{
    static uint64_t spelled_out[LISTS_REMEMBERED];

    if (!misses.count)
        return;
    uint32_t hash = record_hash(RECORD_HASH_SEED, misses.text, misses.size);
    struct record_misses body = {.list = (uint64_t)misses.size << 32 | hash, .stage = misses.stage};
    uint64_t *slot = &spelled_out[hash % LISTS_REMEMBERED];
    record_write(RECORD_MISSES, &body, sizeof body, misses.folders,
                 *slot == body.list ? 0 : misses.count);
    *slot = body.list;
    trail_begin();
}

/* The loader tries a folder right after its subfolders. */
static void forget_subfolders_of(const char *folder)
{
    for (; misses.count; misses.count--) {
        const char *last = misses.folders[misses.count - 1];
        if (!string_after(last, folder) || !may_be_subfolder(last))
            return;
        misses.size = (size_t)(last - misses.text);
    }
}

static void add_miss(uint32_t stage, const char *folder)
{
    size_t size = string_length(folder) + 1;
    if (stage != misses.stage || misses.count == FOLDERS_MAX ||
        misses.size + size > FOLDERS_TEXT_MAX)
        record_misses();
    misses.stage = stage;
    misses.folders[misses.count++] = memcpy(misses.text + misses.size, folder, size);
    misses.size += size;
}

/* No call marks the end of a search that fails, so its last stages are written as they come. */
void trail_add(struct record_search step, const char *path)
{
    static char folder[PATH_MAX];

    struct string_builder builder = string_builder_over(folder, sizeof folder);
    string_append_bytes(&builder, path, (size_t)(string_base_name(path) - path));
    forget_subfolders_of(folder);
    bool missed = !step.identity.inode;
    if (missed && (step.stage == SEARCH_LD_LIBRARY_PATH || step.stage == SEARCH_RPATH_OR_RUNPATH)) {
        add_miss(step.stage, folder);
    } else if (!missed || step.stage != SEARCH_DEFAULT_PATH || !may_be_subfolder(folder)) {
        record_misses();
        record_write(RECORD_SEARCH, &step, sizeof step, RECORD_STRINGS(path));
    }
}
