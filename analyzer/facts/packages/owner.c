#include "facts/packages/owner.h"

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/cuda/toolkits.h"
#include "facts/inventory.h"
#include "facts/packages/conda.h"
#include "facts/packages/dpkg.h"
#include "facts/packages/rpm.h"
#include "facts/packages/site.h"
#include "knowledge/components.h"
#include "os/disk.h"

/* The records that could list a path. */
struct surroundings {
    const char *path;
    const char *prefix;
    const char *conda_prefix;
    string_list sites;
};

static struct surroundings surroundings_of(struct trace *trace, const char *path)
{
    const char *folder = path_parent(path);
    struct surroundings around = {.path = path, .prefix = inventory_prefix_of(trace, folder)};
    around.conda_prefix = inventory_is_conda(trace, around.prefix) ? around.prefix : NULL;
    /* `pip install --target` and source checkouts make a site of any folder. */
    for (const char *above = folder; folder_above(above); above = folder_above(above)) {
        if (text_equal(above, around.prefix))
            break;
        if (!path_is_in_site_packages(above) || text_ends_with(above, ".egg"))
            list_push(&around.sites, above);
        if (folder_is_site(above))
            return around;
    }
    /* A wheel's data files, such as MKL's libraries, go into the prefix. */
    if (text_matches_any(path_name(folder), "lib lib64 bin")) {
        string_list sites = inventory_sites_in(trace, path_parent(folder));
        list_each (site, &sites)
            list_push(&around.sites, site);
    }
    return around;
}

static receipt_list environment_receipts(struct trace *trace, const struct surroundings *around)
{
    receipt_list receipts = {0};
    if (around->conda_prefix)
        conda_find_receipts(trace, around->conda_prefix, around->path, &receipts);
    list_each (site, &around->sites)
        site_find_receipts(trace, site, around->path, false, &receipts);
    return receipts;
}

/* An environment may be made of links into a cache, or have a folder moved to another disk. But a
 * link made by hand leads to another file than the one that was installed. */
static receipt_list alias_receipts(struct trace *trace, const char *path, const char *alias)
{
    const char *prefix = inventory_prefix_of(trace, path_parent(alias));
    if (!prefix || !text_equal(disk_real_path(alias), path))
        return (receipt_list){0};
    alias = path_join(disk_real_path(prefix), path_relative(alias, prefix));
    struct surroundings around = surroundings_of(trace, alias);
    receipt_list receipts = environment_receipts(trace, &around);
    const struct receipt *best = receipts_settle(&receipts, path);
    return best && best->state == CLAIM_MATCHES ? receipts : (receipt_list){0};
}

static receipt_list find_receipts(struct trace *trace, const struct surroundings *around,
                                  const char *alias)
{
    /* `sudo pip` can write there too, but reading its records for libc would be a waste. */
    bool is_systems = !around->prefix && !library_component(around->path) &&
                      text_matches_any(around->path, "/usr/bin/* /usr/lib* /bin/* /lib*") &&
                      !path_is_in_site_packages(around->path);
    receipt_list receipts = is_systems ? (receipt_list){0} : environment_receipts(trace, around);
    if (!receipts.count && !around->prefix)
        dpkg_find_receipts(trace, around->path, &receipts);
    if (!receipts.count && !around->prefix)
        rpm_find_receipts(trace, around->path, &receipts);
    if (!receipts.count && is_systems)
        receipts = environment_receipts(trace, around);
    if (!receipts.count && alias)
        receipts = alias_receipts(trace, around->path, path_normalize(alias));
    list_each (site, &around->sites)
        if (!receipts.count)
            site_find_receipts(trace, site, around->path, true, &receipts);
    return receipts;
}

static struct package *editable_owner(struct trace *trace, const char *path)
{
    struct package *package = NULL;
    list_each (environment, &trace->environments) {
        if (environment->user_site && !package)
            package = site_editable_owner(trace, environment->user_site, path);
        list_each (site, &environment->site_packages)
            package = package ? package : site_editable_owner(trace, site, path);
    }
    return package;
}

/* NVIDIA's wheels share one top-level module, and nobody builds their libraries in a checkout. */
static struct package *unlisted_owner(struct trace *trace, const struct surroundings *around)
{
    if (library_component(around->path))
        return NULL;
    /* A checkout often holds its own environment, and `pip install -e URL` does the reverse. */
    bool is_installed = path_is_in_site_packages(around->path) ||
                        text_starts_with(path_relative(around->path, around->prefix), "lib");
    struct package *package = is_installed ? NULL : editable_owner(trace, around->path);
    list_each (site, &around->sites)
        package = package ? package : site_module_owner(trace, site, around->path);
    return package;
}

/* conda may split a distribution in two: the package with its Python code is the one to name. */
static void note_overwrite(struct package *owner, const receipt_list *receipts, const char *path)
{
    if (owner->installer == INSTALLER_CONDA || (owner->installed_over && library_stem(path)))
        return;
    list_each (receipt, receipts)
        if (receipt->package->installer == INSTALLER_CONDA)
            owner->installed_over = receipt->package->record;
}

static struct package *settle_owner(struct trace *trace, const struct surroundings *around,
                                    const receipt_list *receipts)
{
    const struct receipt *best = receipts_settle(receipts, around->path);
    if (!best)
        return unlisted_owner(trace, around);
    note_overwrite(best->package, receipts, around->path);
    return best->package;
}

struct package *owner_of_path(struct trace *trace, const char *path)
{
    if (!path)
        return NULL;
    struct map *owners = &inventory_of(trace)->owners;
    if (!map_has(owners, path)) {
        struct surroundings around =
            surroundings_of(trace, text_or(inventory_real_path(trace, path), path));
        receipt_list receipts = find_receipts(trace, &around, path);
        map_put(owners, path, settle_owner(trace, &around, &receipts));
    }
    return map_get(owners, path);
}

const char *owner_record_of(struct trace *trace, const char *path)
{
    const struct package *owner = owner_of_path(trace, path);
    return owner ? owner->record : NULL;
}

static void add_claims(struct file *file, const receipt_list *receipts)
{
    if (receipts->count == 1 && receipts->items[0]->state != CLAIM_DIFFERS)
        return;
    list_each (receipt, receipts) {
        struct claim *claim = NEW(struct claim);
        *claim = (struct claim){receipt->package->record, receipt->state, receipt->size,
                                receipt->is_link};
        list_push(&file->claims, claim);
    }
}

static const char *why_unknown(struct trace *trace, const struct surroundings *around)
{
    const char *problem = NULL;
    list_each (site, &around->sites)
        problem = problem ? problem : site_problem(trace, site);
    return problem || !around->conda_prefix ? problem : conda_problem(trace, around->conda_prefix);
}

static enum origin origin_of(const struct file *file, const struct package *owner)
{
    enum installer installer = owner ? owner->installer : INSTALLER_UNKNOWN;
    if (installer == INSTALLER_CONDA)
        return ORIGIN_CONDA;
    if (installer == INSTALLER_PIP || installer == INSTALLER_UV)
        return ORIGIN_PIP;
    /* A driver often has no package: its own installer, a container runtime or WSL put it there. */
    if (component_kind(file->component) == COMPONENT_DRIVER &&
        !text_contains(file->path, "/stubs/"))
        return ORIGIN_DRIVER;
    bool is_system_folder =
        text_matches_any(file->path, "/usr/* /lib/* /lib32/* /lib64/* /bin/*") &&
        !file->environment && !path_is_in_site_packages(file->path);
    return owner || is_system_folder ? ORIGIN_SYSTEM : ORIGIN_OTHER;
}

void owner_describe(struct trace *trace, struct file *file)
{
    struct surroundings around = surroundings_of(trace, file->path);
    const char *alias = map_get(&inventory_of(trace)->aliases, file->path);
    receipt_list receipts = find_receipts(trace, &around, alias);
    struct package *owner = settle_owner(trace, &around, &receipts);
    add_claims(file, &receipts);

    const struct toolkit *toolkit = file->component ? toolkit_holding(trace, file->path) : NULL;
    if (toolkit && !owner)
        owner = toolkit_package(trace, toolkit);
    file->toolkit = toolkit ? toolkit->root : NULL;
    file->environment = text_or(around.prefix, owner ? owner->environment : NULL);
    file->package = owner ? owner->record : NULL;
    file->owner_problem = owner ? NULL : why_unknown(trace, &around);
    file->origin = origin_of(file, owner);
}
