#include "preload/loader/calls.h"

#include "preload/driver/driver.h"
#include "preload/loader/attempts.h"
#include "preload/loader/audit.h"
#include "preload/loader/children.h"
#include "preload/loader/next.h"
#include "preload/loader/scan.h"
#include "preload/loader/slots.h"
#include "preload/loader/twin.h"
#include "preload/loader/waits.h"
#include "preload/runtime/strings.h"

#include <dlfcn.h>

#define CALL_STUB(number, id, name) void stub_##name(void) __attribute__((visibility("hidden")));
EACH_CALL(CALL_STUB)

#define CALL_ROW(number, id, name) {#name, stub_##name},
static const struct {
    char name[16];
    void (*stub)(void);
} calls[CALL_COUNT] = {EACH_CALL(CALL_ROW)};

/* Asked of every symbol that is bound, and torch binds a hundred thousand. Written out, the names
 * are constants, and the compiler makes one switch of their first letters. */
enum call call_named(const char *name)
{
#define CALL_TEST(number, id, text)                                               \
    if (name[0] == #text[0] && name[1] == #text[1] && string_equals(name, #text)) \
        return CALL_##id;
    EACH_CALL(CALL_TEST)
    return CALL_COUNT;
}

const char *call_name(enum call call)
{
    return calls[call].name;
}

void *call_stub(enum call call)
{
    return (void *)calls[call].stub;
}

bool call_is_loader(enum call call)
{
    return call <= CALL_DLADDR1;
}

/* Our export made a weak reference non-null where nothing else defines the function. */
static struct outcome fail_cleanly(enum call call)
{
    switch (call) {
    case CALL_DLOPEN:
    case CALL_DLMOPEN:
    case CALL_DLSYM:
    case CALL_DLADDR:
    case CALL_DLADDR1:
    case CALL_GMON_START:
        return (struct outcome){0};
    case CALL_DLERROR:
        return (struct outcome){.result = "dynamic loading is not available"};
    default:
        return (struct outcome){.result = (void *)-1};
    }
}

/* On a real handle the caller makes no difference, so the call can be made from here. */
static struct outcome handle_dlsym(void *real, void *handle, const char *name)
{
    if (twin_role() == ROLE_AUDITOR || handle == RTLD_DEFAULT || handle == RTLD_NEXT || !name ||
        !driver_is_hooked_name(name))
        return (struct outcome){.target = real};
    void *symbol = ((void *(*)(void *, const char *))real)(handle, name);
    return (struct outcome){.result = symbol ? slots_driver_replacement(name, symbol) : NULL};
}

static struct outcome handle_dlclose(void *real, void *handle)
{
    audit_count_closing(1);
    int status = ((int (*)(void *))real)(handle);
    audit_count_closing(-1);
    scan_unlocked(NULL);
    return (struct outcome){.result = (void *)(intptr_t)status};
}

/* What the program would hold untraced, where it holds a hook or a stub. */
static void *untraced_address(void *address)
{
    const struct object *holder = objects_at(address);
    bool in_twin = holder && holder->startup && object_symbol(holder, TWIN_SYMBOL);
    for (enum call call = 0; call < CALL_GMON_START; call++)
        if (address == call_stub(call) ||
            (in_twin && address == object_symbol(holder, call_name(call))))
            return next_definition(call);
    return driver_unwrap(address);
}

/* Programs find a library's file by the address of one of its functions. */
static struct outcome handle_dladdr(void *real, void *const *arguments)
{
    int (*describe)(void *, void *, void *, void *) = (int (*)(void *, void *, void *, void *))real;
    int found = describe(untraced_address(arguments[0]), arguments[1], arguments[2], arguments[3]);
    return (struct outcome){.result = (void *)(intptr_t)found};
}

static struct outcome handle_loader_call(enum call call, void *real, void *const *arguments,
                                         const void *caller)
{
    if (attempt_take_unscanned())
        scan_unlocked(call == CALL_DLSYM || call == CALL_DLCLOSE ? arguments[0] : NULL);
    switch (call) {
    case CALL_DLOPEN:
        attempt_begin(arguments[0], (int)(intptr_t)arguments[1], false, caller);
        return (struct outcome){.target = real};
    case CALL_DLMOPEN:
        attempt_begin(arguments[1], (int)(intptr_t)arguments[2], arguments[0] != NULL, caller);
        return (struct outcome){.target = real};
    case CALL_DLERROR: {
        char *error = ((char *(*)(void))real)();
        attempt_end(error);
        return (struct outcome){.result = error};
    }
    case CALL_DLCLOSE:
        attempt_end(NULL);
        return handle_dlclose(real, arguments[0]);
    default:
        attempt_end(NULL);
        return handle_dlsym(real, arguments[0], arguments[1]);
    }
}

struct outcome call_handle(enum call call, void *const *arguments, const void *caller)
{
    void *real = next_definition(call);
    enum role role = twin_role();
    if (role == ROLE_PRELOAD || role == ROLE_AUDITOR) {
        if (call == CALL_GMON_START)
            scan_before_constructors(caller);
        else if (real && (call == CALL_DLADDR || call == CALL_DLADDR1))
            return handle_dladdr(real, arguments);
        else if (real && call_is_loader(call))
            return handle_loader_call(call, real, arguments, caller);
        else if (real && call >= CALL_WAIT)
            return (struct outcome){.target = real, .result = (void *)waits_witness(call, real)};
        else if (real)
            children_note(call, arguments);
    }
    return real ? (struct outcome){.target = real} : fail_cleanly(call);
}

struct outcome call_enter(enum call call, void *const *arguments, const void *caller)
{
    struct outcome outcome =
        (cudatrace_twin.auditor ? cudatrace_twin.auditor : call_handle)(call, arguments, caller);
    if (!outcome.target || !outcome.result)
        return outcome;
    int result = waits_call(call, outcome.target, arguments, (wait_witness *)outcome.result);
    return (struct outcome){.result = (void *)(intptr_t)result};
}
