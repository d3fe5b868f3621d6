/* The auditor's say in what a symbol binds to. The loader's lock is held only for dlsym. */
#include "preload/driver/driver.h"
#include "preload/loader/audit.h"
#include "preload/loader/scan.h"
#include "preload/loader/slots.h"
#include "preload/runtime/strings.h"
#include "preload/runtime/system.h"

static void *(*program_calloc)(size_t count, size_t size);

/* The loader never frees what it asks for here. */
static void *loader_calloc(size_t count, size_t size)
{
    if (!audit_has_started())
        return system_allocate_lasting(count * size);
    return program_calloc(count, size);
}

static bool loader_has_plt(void)
{
    for (const struct object *object = objects_first(); object; object = object->next)
        if (object->startup && object_symbol(object, "_rtld_global"))
            return object_image(object).functions.count > 0;
    return false;
}

/* A loader with a PLT of its own, as in glibc 2.35 and 2.36, allocates a table for this callback's
 * answers before it has told libc that it is the first copy. malloc would then start without a
 * [heap], and never give memory back. So the loader's lookup of calloc gets a stand-in. */
static bool is_early_calloc(const char *name)
{
    return !audit_has_started() && !program_calloc && string_equals(name, "calloc") &&
           loader_has_plt();
}

EXPORTED uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *from_cookie,
                                uintptr_t *to_cookie, unsigned *flags, const char *name)
{
    (void)index;
    (void)from_cookie;
    (void)to_cookie;
    void *real = (void *)symbol->st_value;
    if (!audit_is_working() || !real)
        return symbol->st_value;
    if (!(*flags & LA_SYMB_DLSYM))
        return (uintptr_t)slots_replacement(name, real);
    if (is_early_calloc(name)) {
        program_calloc = real;
        return (uintptr_t)loader_calloc;
    }
    /* With no twin there is no __gmon_start__, and dlsym is the next time that the lock is held. */
    if (audit_runs_alone())
        scan_locked();
    return (uintptr_t)(driver_is_hooked_name(name) ? slots_driver_replacement(name, real) : real);
}
