/* glibc reads DT_INIT_ARRAY after it has called _init. So _init can have it read a copy that ends
 * in a function of ours, and the library's own are still called by the loader, as untraced. */
#include "preload/loader/initializers.h"

#include "preload/loader/objects.h"
#include "preload/loader/slots.h"
#include "preload/runtime/strings.h"
#include "preload/runtime/system.h"
#include "preload/runtime/writer.h"

enum {
    NESTING_MAX = 16,
    INIT_FUNCTION_SIZE = 64,
};

/* An initializer may call dlopen, so there is a stack of these. */
static struct watch {
    const struct object *object;
    void **address_entry, **size_entry;
    uintptr_t address;
    size_t size;
} watches[NESTING_MAX];
static size_t depth;

static void end_watch(void)
{
    const struct watch *watch = &watches[--depth];
    void *copy = (void *)(watch->object->base + (uintptr_t)*watch->address_entry);
    slot_store(watch->object, watch->address_entry, (void *)watch->address);
    slot_store(watch->object, watch->size_entry, (void *)watch->size);
    system_release(copy, watch->size + sizeof(void *));
    record_write(RECORD_INITIALIZED, NULL, 0, RECORD_STRINGS(watch->object->path));
}

/* NULL too where it may not be written. */
static void **dynamic_entry(const struct object *object, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = object->dynamic; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag &&
            range_holds(object->layout.relro, (uintptr_t)entry - object->base))
            return (void **)&entry->d_un;
    return NULL;
}

static bool is_in_init_function(const struct object *object, const void *address)
{
    void **init = dynamic_entry(object, DT_INIT);
    return init && (uintptr_t)address - (object->base + (uintptr_t)*init) < INIT_FUNCTION_SIZE;
}

void initializers_watch(const void *caller)
{
    const struct object *object = objects_at(caller);
    if (!object || !object->recorded || !is_in_init_function(object, caller))
        return;
    void **address = dynamic_entry(object, DT_INIT_ARRAY);
    void **size = dynamic_entry(object, DT_INIT_ARRAYSZ);
    /* The compiler's start-up file gives every library one initializer. */
    if (!address || !size || (size_t)*size <= sizeof(void *) || depth == NESTING_MAX ||
        (depth && watches[depth - 1].object == object))
        return;
    struct watch watch = {object, address, size, (uintptr_t)*address, (size_t)*size};
    void **copy = system_allocate(watch.size + sizeof(void *));
    if (!copy)
        return;
    memcpy(copy, (void *)(object->base + watch.address), watch.size);
    copy[watch.size / sizeof(void *)] = (void *)end_watch;
    slot_store(object, address, (void *)((uintptr_t)copy - object->base));
    if ((uintptr_t)*address == watch.address) {
        system_release(copy, watch.size + sizeof(void *));
        return;
    }
    slot_store(object, size, (void *)(watch.size + sizeof(void *)));
    watches[depth++] = watch;
    record_write(RECORD_INITIALIZING, NULL, 0, RECORD_STRINGS(object->path));
}
