#include "preload/runtime/triage.h"

#include "preload/runtime/strings.h"
#include "preload/runtime/system.h"

#include <stdatomic.h>
#include <sys/mman.h>

enum {
    FAIR_SHARE = 2 << 20, /* ten times what `import torch` writes */
    LOCK_TRIES = 100,     /* the holder may be this thread, or dead */
};

/* Shared with forked children, whose records mean nothing without their parent's. */
struct held {
    _Atomic bool locked;
    bool holding;
    size_t size;
    unsigned char records[FAIR_SHARE];
};

static struct held *_Atomic held;
static _Atomic size_t written;

static bool is_of_cuda(const char *path)
{
    const char *name = string_base_name(path);
    if (string_after(name, "libcurl") || string_after(name, "libcups"))
        return false;
    return string_after(name, "libcu") || string_after(name, "libnv") ||
           string_after(name, "libnccl");
}

static bool is_last_resort(const unsigned char *body)
{
    struct record_search search;
    memcpy(&search, body, sizeof search);
    return search.stage == SEARCH_DEFAULT_PATH && !search.identity.inode;
}

static bool is_urgent(const struct record_header *header, const unsigned char *body)
{
    const char *first_string = (const char *)body + header->body_size;
    switch (header->type) {
    case RECORD_SEARCH:
        return is_of_cuda(first_string) || is_last_resort(body);
    case RECORD_ATTEMPT:
    case RECORD_LOAD:
        return is_of_cuda(first_string);
    case RECORD_LOAD_UNDONE:
    case RECORD_LOADER_ERROR:
        return true;
    default:
        return header->type >= RECORD_PYTHON_EXCEPTION;
    }
}

static bool is_clean_end(const unsigned char *body)
{
    struct record_ended ended;
    memcpy(&ended, body, sizeof ended);
    return ended.status == 0;
}

static void make_room_to_hold(void)
{
    long address = SYSTEM_CALL(SYS_mmap, NULL, sizeof(struct held), PROT_READ | PROT_WRITE,
                               MAP_SHARED | MAP_ANONYMOUS, -1);
    struct held *none = NULL;
    if (address >= 0 && !atomic_compare_exchange_strong(&held, &none, (struct held *)address))
        system_release((void *)address, sizeof(struct held));
}

static bool lock_take(void)
{
    for (int tries = 0; held && tries < LOCK_TRIES; tries++) {
        if (!atomic_exchange(&held->locked, true))
            return true;
        SYSTEM_CALL(SYS_sched_yield);
    }
    return false;
}

static void send_held(triage_sender *send)
{
    struct record_header header;
    for (size_t start = 0; start < held->size; start += header.size) {
        memcpy(&header, held->records + start, sizeof header);
        send(held->records + start, header.size);
    }
    written += held->size;
    held->size = 0;
    held->holding = false;
}

/* With `afresh`, what was held before is given up. False when the record is to be sent. */
static bool hold(const struct record_header *header, const unsigned char *record, bool afresh,
                 triage_sender *send)
{
    if (afresh && !held)
        make_room_to_hold();
    if (!lock_take())
        return false;
    if (afresh) {
        held->holding = true;
        held->size = 0;
    }
    if (is_urgent(header, record + sizeof *header) || held->size + header->size > FAIR_SHARE)
        send_held(send);
    bool holding = held->holding;
    if (holding) {
        memcpy(held->records + held->size, record, header->size);
        held->size += header->size;
    }
    held->locked = false;
    return holding;
}

void triage_route(const unsigned char *record, bool crowded, triage_sender *send)
{
    struct record_header header;
    memcpy(&header, record, sizeof header);
    if (crowded && header.type == RECORD_ENDED) {
        if (is_clean_end(record + sizeof header))
            return;
    } else if (crowded && header.type != RECORD_UNTRACED) {
        bool afresh = header.type == RECORD_PROCESS ||
                      (header.type == RECORD_ATTEMPT && written >= FAIR_SHARE);
        if (hold(&header, record, afresh, send))
            return;
    }
    written += header.size;
    send(record, header.size);
}
