/* A runtime before CUDA 12 loads fatbins through the driver's private tables. All that shows is
 * which files gave it some. Their headers are left for the analyzer to read: reading thousands
 * here would fault in much of each file at every import. */
#include "preload/driver/hook.h"
#include "preload/driver/table.h"
#include "preload/runtime/writer.h"

/* As in the toolkit's crt/host_runtime.h. */
void **__cudaRegisterFatBinary(void *fatbin);

static void record_registration(const struct hook_call *call, const void *fatbin)
{
    /* A file registers all of its fatbins in a row. */
    static const struct object *_Atomic latest;

    const struct object *owner = latest;
    if (owner && owner->loaded && layout_holds(&owner->layout, (uintptr_t)fatbin - owner->base))
        return;
    latest = owner = objects_at(fatbin);
    if (owner && call->holder && table_admit(table_mix(TOPIC_REGISTRATION, (uintptr_t)owner), 1))
        record_write(RECORD_REGISTRATION, NULL, 0,
                     RECORD_STRINGS(owner->path, object_image(call->holder).soname));
}

DEFINE_HOOK("libcudart", void **, __cudaRegisterFatBinary, (void *fatbin), (fatbin))
{
    if (call->watched)
        record_registration(call, fatbin);
    return real(fatbin);
}
