#include "preload/loader/slots.h"

#include "preload/driver/driver.h"
#include "preload/loader/calls.h"
#include "preload/loader/next.h"
#include "preload/loader/waits.h"
#include "preload/runtime/strings.h"

#include <sys/mman.h>

struct rewrite {
    const struct object *object;
    struct image image;
    bool steady;
};

void *slots_driver_replacement(const char *name, void *real)
{
    const struct object *holder = objects_at(real);
    struct image image = holder ? object_image(holder) : (struct image){0};
    const Elf64_Sym *symbol = image_definition(&image, name);
    return symbol && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT ? real : driver_wrap(name, real);
}

void *slots_replacement(const char *name, void *real)
{
    if (driver_is_hooked_name(name))
        return slots_driver_replacement(name, real);
    enum call call = call_named(name);
    bool has_stub = call < CALL_GMON_START && real == next_definition(call);
    return has_stub && !waits_is_namesake(call, real) ? call_stub(call) : real;
}

static bool may_read(const struct rewrite *rewrite, const struct object *object)
{
    return object && object->loaded && (rewrite->steady || object->startup);
}

static bool is_direct_dependency(const struct rewrite *rewrite, const struct object *object)
{
    const char *soname = object_image(object).soname;
    const char *needed;
    for (size_t index = 0; (needed = image_needed(&rewrite->image, index)); index++)
        if (string_equals(needed, soname) || string_equals(needed, string_base_name(object->name)))
            return true;
    return false;
}

/* What the loader will bind a lazy slot to. Its scopes are private, so the answer is NULL unless
 * there is just one candidate and it is surely in scope. */
static void *certain_binding(const struct rewrite *rewrite, const char *name)
{
    const struct object *definer = NULL;
    for (const struct object *object = objects_first(); object; object = object->next) {
        if (!may_read(rewrite, object) || !object_symbol(object, name) ||
            object_symbol(object, TWIN_SYMBOL))
            continue;
        if (definer)
            return NULL;
        definer = object;
    }
    bool in_scope = definer && (definer->startup || is_direct_dependency(rewrite, definer));
    return in_scope ? object_symbol(definer, name) : NULL;
}

/* NULL when the slot is best left alone: a weak reference to nothing, or a variable that the
 * program has changed. */
static void *slot_binding(const struct rewrite *rewrite, const char *name, void *value,
                          unsigned type)
{
    const struct object *holder = objects_at(value);
    if (holder != rewrite->object)
        return may_read(rewrite, holder) && object_symbol(holder, name) == value ? value : NULL;
    /* It still leads to the object's own PLT. An auditor will be told when it is bound. */
    if (type != RELOCATION_JUMP_SLOT || twin_role() == ROLE_AUDITOR)
        return NULL;
    bool wanted = driver_is_hooked_name(name) || call_is_loader(call_named(name));
    return wanted ? certain_binding(rewrite, name) : NULL;
}

/* The loader protects whole pages of RELRO, rounding both ends down. */
void slot_store(const struct object *object, void **slot, void *value)
{
    uintptr_t page_size = system_page_size();
    uintptr_t page = (uintptr_t)slot & -page_size;
    struct range protected = {(object->base + object->layout.relro.start) & -page_size,
                              (object->base + object->layout.relro.end) & -page_size};
    bool is_protected = range_holds(protected, page);
    if (is_protected && SYSTEM_CALL(SYS_mprotect, page, page_size, PROT_READ | PROT_WRITE) != 0)
        return;
    __atomic_store_n(slot, value, __ATOMIC_RELEASE);
    if (is_protected)
        SYSTEM_CALL(SYS_mprotect, page, page_size, PROT_READ);
}

static void rewrite_slot(const struct rewrite *rewrite, const Elf64_Rela *relocation)
{
    unsigned type = ELF64_R_TYPE(relocation->r_info);
    if (type != RELOCATION_JUMP_SLOT && type != RELOCATION_GLOB_DAT &&
        (type != RELOCATION_ABSOLUTE || rewrite->image.has_text_relocations))
        return;
    const Elf64_Sym *symbol = &rewrite->image.symbols[ELF64_R_SYM(relocation->r_info)];
    if (symbol->st_shndx != SHN_UNDEF || relocation->r_offset % sizeof(void *) != 0)
        return;
    const char *name = rewrite->image.strings + symbol->st_name;
    if (!driver_is_hooked_name(name) && call_named(name) >= CALL_GMON_START)
        return;

    void **slot = (void **)(rewrite->object->base + relocation->r_offset);
    void *real = slot_binding(rewrite, name, *slot, type);
    void *replacement = real ? slots_replacement(name, real) : NULL;
    if (replacement != real)
        slot_store(rewrite->object, slot, replacement);
}

static void rewrite_table(const struct rewrite *rewrite, struct relocations table)
{
    /* A library's undefined symbols come before those that its GNU hash table covers. That spares
     * reading the symbols of most of its relocations. */
    const uint32_t *hash = rewrite->image.gnu_hash;
    bool sorted = hash && hash[1] > 1 && rewrite->object != objects_first();
    uint64_t undefined_end = sorted ? hash[1] : UINT64_MAX;
    for (size_t index = 0; index < table.count; index++)
        if (ELF64_R_SYM(table.entries[index].r_info) < undefined_end)
            rewrite_slot(rewrite, &table.entries[index]);
}

void slots_rewrite(const struct object *object, bool steady)
{
    /* Without the file, which pages are protected is unknown. */
    if (object->layout.segment_count == 0)
        return;
    struct rewrite rewrite = {object, object_image(object), steady};
    rewrite_table(&rewrite, rewrite.image.data);
    rewrite_table(&rewrite, rewrite.image.functions);
}
