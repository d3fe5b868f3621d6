/* The auditor's say in what a symbol binds to. The loader's lock is held only for dlsym. */
#include "preload/driver/driver.h"
#include "preload/loader/audit.h"
#include "preload/loader/scan.h"
#include "preload/loader/slots.h"
#include "preload/runtime/system.h"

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
    /* With no twin there is no __gmon_start__, and dlsym is the next time that the lock is held. */
    if (audit_runs_alone())
        scan_locked();
    return (uintptr_t)(driver_is_hooked_name(name) ? slots_driver_replacement(name, real) : real);
}
