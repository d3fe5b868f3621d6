#include "facts/packages/dpkg.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/inventory.h"
#include "facts/packages/listing.h"
#include "knowledge/components.h"
#include "os/disk.h"

/* Reading every package's list of files takes as long as all the rest of gathering, so the likely
 * ones are read first, and the others only for a file that they could hold. */
enum tier {
    TIER_CUDA,
    TIER_LIBRARIES, /* with a shlibs file */
    TIER_REST,
    TIER_COUNT,
};

struct dpkg_index {
    const char *folder;
    string_list packages[TIER_COUNT]; /* NAME or NAME:ARCHITECTURE */
    struct map read;
    struct listing files;
    struct listing_text *status;
};

/* Debian Policy keeps packages out of /usr/local, which NVIDIA's ignore. */
static const char packaged_folders[] = "/usr/[!l]* /usr/lib* /lib* /bin/* /sbin/* /opt/*";
static const char *const cuda_name_parts[] = {"cud", "libcu", "nv", "nccl", "npp", "tensorrt"};

static enum tier tier_of(const char *package, const struct map *with_shlibs)
{
    array_each (part, cuda_name_parts)
        if (text_contains(package, *part))
            return TIER_CUDA;
    return map_has(with_shlibs, package) ? TIER_LIBRARIES : TIER_REST;
}

static const char *without_ending(const char *name, const char *ending)
{
    return text_ends_with(name, ending) ? text_slice(name, strlen(name) - strlen(ending)) : NULL;
}

static struct dpkg_index *index_of(struct trace *trace)
{
    struct inventory *inventory = inventory_of(trace);
    if (inventory->dpkg)
        return inventory->dpkg;
    struct dpkg_index *index = inventory->dpkg = NEW(struct dpkg_index);
    index->folder = text_or(getenv("DPKG_ADMINDIR"), "/var/lib/dpkg");
    string_list names = disk_list(path_join(index->folder, "info"));
    struct map with_shlibs = {0};
    list_each (name, &names)
        if (text_ends_with(name, ".shlibs"))
            map_add(&with_shlibs, without_ending(name, ".shlibs"));
    list_each (name, &names) {
        const char *package = without_ending(name, ".list");
        if (package)
            list_push(&index->packages[tier_of(package, &with_shlibs)], package);
    }
    return index;
}

static void read_lists(struct dpkg_index *index, enum tier tier, const char *patterns)
{
    list_each (package, &index->packages[tier]) {
        if (!text_matches_any(package, patterns) || !map_add(&index->read, package))
            continue;
        char *path = text_format("%s/info/%s.list", index->folder, package);
        struct listing_text *text = listing_text_map(path, path);
        if (text)
            listing_add(&index->files, text);
    }
}

/* libffi.so.8 is in libffi8. A few that nearly every run uses break that rule. */
static const char *likely_packages(const char *path)
{
    if (text_contains(path, "/python3"))
        return path_is_in_site_packages(path) ? "python3-*" : "python3.* libpython3.*";
    const char *stem = package_name_normalize(text_or(library_stem(path), path_name(path)));
    const char *usual =
        library_stem(path) ? "libc6:* libssl[0-9]* zlib1g:*" : "coreutils findutils util-linux";
    return text_format("%1$s %2$s %2$s[-0-9:]*", usual, text_or(text_before(stem, "-"), stem));
}

/* A package lists /lib/x where the merged /usr has /usr/lib/x, and may list through other links. */
static bool is_same_place(const char *listed, const char *path)
{
    return text_equal(listed, path) ||
           (text_equal(path_name(listed), path_name(path)) &&
            text_equal(disk_real_path(path_parent(listed)), path_parent(path)));
}

static const struct mention *find_mention(const struct dpkg_index *index, const char *path)
{
    mention_list mentions = listing_find(&index->files, path_name(path));
    list_each (mention, &mentions)
        if (is_same_place(mention_line(mention), path))
            return mention;
    return NULL;
}

static const struct mention *search(struct dpkg_index *index, const char *path)
{
    bool is_cuda = library_component(path) || !text_matches_any(path, packaged_folders);
    const char *const guesses[] = {is_cuda ? "*" : likely_packages(path), "*"};
    const struct mention *mention = find_mention(index, path);
    array_each (guess, guesses) {
        for (enum tier tier = 0; !mention && tier < (is_cuda ? TIER_LIBRARIES : TIER_COUNT);
             tier++) {
            size_t known = index->files.texts.count;
            read_lists(index, tier, *guess);
            mention = index->files.texts.count > known ? find_mention(index, path) : NULL;
        }
    }
    return mention;
}

static const char *field_of(const char *paragraph, const char *name)
{
    const char *value = text_after(paragraph, text_format("\n%s: ", name));
    return value ? text_slice(value, strcspn(value, "\n")) : NULL;
}

/* The status file has a paragraph for each package and architecture. */
static const char *installed_version(struct dpkg_index *index, const char *name,
                                     const char *architecture)
{
    if (!index->status)
        index->status = listing_text_map(path_join(index->folder, "status"), NULL);
    if (!index->status)
        return NULL;
    const char *heading = text_format("Package: %s\n", name), *end = index->status->end;
    for (const char *at = index->status->start;
         (at = memmem(at, (size_t)(end - at), heading, strlen(heading))); at++) {
        const char *next = text_or(memmem(at, (size_t)(end - at), "\n\n", 2), end);
        const char *paragraph = text_slice(at, (size_t)(next - at));
        if (!architecture || text_equal(field_of(paragraph, "Architecture"), architecture))
            return field_of(paragraph, "Version");
    }
    return NULL;
}

static struct package *package_of(struct trace *trace, const char *list, const char *stem)
{
    struct package *package = trace_package(trace, list);
    if (!package) {
        const char *name = path_name(stem);
        package = trace_add_package(trace, list, text_or(text_before(name, ":"), name));
        package->installer = INSTALLER_DPKG;
        package->version = installed_version(index_of(trace), package->name, text_after(name, ":"));
    }
    return package;
}

static const char *recorded_digest(const char *stem, const char *listed)
{
    string_list lines = text_lines(disk_read(text_format("%s.md5sums", stem), NULL));
    list_each (line, &lines)
        if (text_equal(text_after(line, "  "), listed + 1))
            return text_before(line, "  ");
    return NULL;
}

void dpkg_find_receipts(struct trace *trace, const char *path, receipt_list *receipts)
{
    const struct mention *mention = search(index_of(trace), path);
    if (!mention)
        return;
    const char *list = mention->text->source, *stem = without_ending(list, ".list");
    struct receipt *receipt = receipts_add(receipts, package_of(trace, list, stem));
    if (library_component(path))
        receipt->digest = recorded_digest(stem, mention_line(mention));
}
