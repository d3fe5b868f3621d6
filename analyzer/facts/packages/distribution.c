#include "facts/packages/distribution.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/inventory.h"
#include "facts/packages/conda.h"
#include "formats/json_text.h"
#include "formats/requirements/pep508.h"
#include "knowledge/components.h"
#include "os/disk.h"

/* No run depends on these, and they are most of what packages declare. */
#define EXTRAS_FOR_DEVELOPERS                                                                      \
    "ci dev dev-* develop* *test* doc docs* documentation lint* quality style typ* check* cover* " \
    "all all-* *-all"

struct distribution *distribution_from_entry(const char *site, const char *entry)
{
    /* pip renames a distribution to ~NAME while it removes it, and is sometimes interrupted. */
    bool is_unpacked_egg = text_equal(entry, "EGG-INFO");
    if (!is_unpacked_egg && !text_matches_any(entry, "[!~.]*.dist-info [!~.]*.egg-info"))
        return NULL;
    const char *label = is_unpacked_egg ? path_name(site)
                                        : text_slice(entry, (size_t)(strrchr(entry, '.') - entry));
    struct distribution *distribution = NEW(struct distribution);
    distribution->path = path_join(site, entry);
    distribution->site = site;
    distribution->name = package_name_normalize(text_slice(label, strcspn(label, "-")));
    return distribution;
}

static string_list lines_of(const struct distribution *distribution, const char *name)
{
    return text_lines(disk_read(path_join(distribution->path, name), NULL));
}

static const char *installer_of(struct distribution *distribution)
{
    if (!distribution->installer) {
        string_list lines = lines_of(distribution, "INSTALLER");
        distribution->installer = lines.count ? text_trim(lines.items[0]) : "";
    }
    return *distribution->installer ? distribution->installer : NULL;
}

/* Some conda packages say that pip installed them, which it did when they were built. */
static bool came_with_conda(struct trace *trace, const struct distribution *distribution)
{
    const char *prefix = inventory_prefix_of(trace, distribution->site);
    if (!inventory_is_conda(trace, prefix))
        return false;
    const char *record = path_join(distribution->path, "RECORD");
    receipt_list receipts = {0};
    conda_find_receipts(trace, prefix, record, &receipts);
    const struct receipt *receipt = receipts_settle(&receipts, record);
    return receipt && receipt->state != CLAIM_DIFFERS;
}

bool distribution_is_repackaged(struct trace *trace, struct distribution *distribution)
{
    if (!distribution->is_repackaged.known) {
        const char *installer = installer_of(distribution);
        distribution->is_repackaged =
            KNOWN(!installer || text_matches_any(installer, "conda deb debian dpkg rpm") ||
                  came_with_conda(trace, distribution));
    }
    return distribution->is_repackaged.value;
}

static const char *percent_decode(const char *text)
{
    struct buffer decoded = {0};
    for (; *text; text++) {
        char character = *text;
        if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            character = (char)strtol(text_slice(text + 1, 2), NULL, 16);
            text += 2;
        }
        buffer_add_char(&decoded, character);
    }
    return buffer_text(&decoded);
}

static const char *read_direct_url(const struct distribution *distribution, bool *editable)
{
    json_t *direct = json_text_read(path_join(distribution->path, "direct_url.json"));
    const char *url = json_text_member(direct, "url");
    *editable = json_is_true(json_object_get(json_object_get(direct, "dir_info"), "editable"));
    json_decref(direct);
    return url;
}

static const char *checkout_at(const char *url)
{
    const char *folder = text_after(url, "file://");
    return folder ? disk_real_path(percent_decode(folder)) : NULL;
}

const char *distribution_checkout(const struct distribution *distribution)
{
    bool editable;
    const char *url = read_direct_url(distribution, &editable);
    return editable ? checkout_at(url) : NULL;
}

string_list distribution_modules(const struct distribution *distribution)
{
    return lines_of(distribution, "top_level.txt");
}

static const char *url_without_secrets(const char *url)
{
    const char *rest = text_after(url, "://");
    if (!rest)
        return NULL;
    const char *user_end = memrchr(rest, '@', strcspn(rest, "/"));
    rest = user_end ? user_end + 1 : rest;
    return text_format("%s://%s", text_before(url, "://"), text_slice(rest, strcspn(rest, "?#")));
}

static const char *requirement_without_secrets(const char *requirement)
{
    const char *url = text_contains(requirement, "://") ? pep508_parse(requirement).url : NULL;
    const char *cleaned = url_without_secrets(url);
    return cleaned ? text_replace(requirement, url, cleaned) : requirement;
}

/* The headers, without the long description. An old egg-info is itself that file. */
static string_list metadata_headers(const struct distribution *distribution)
{
    const char *text = disk_read(path_join(distribution->path, "METADATA"), NULL);
    text = text ? text : disk_read(path_join(distribution->path, "PKG-INFO"), NULL);
    text = text ? text : disk_read(distribution->path, NULL);
    return text_lines(
        text_or(text_before(text, "\n\n"), text_or(text_before(text, "\n\r\n"), text)));
}

static void add_requirement(struct package *package, const char *requirement)
{
    const char *marker =
        text_contains(requirement, "extra") ? pep508_parse(requirement).marker : NULL;
    const char *extra = marker ? pep508_marker_extra(marker) : NULL;
    if (!extra)
        list_push(&package->requirements, requirement_without_secrets(requirement));
    else if (!text_matches_any(extra, EXTRAS_FOR_DEVELOPERS))
        list_push(&package->optional_requirements, requirement_without_secrets(requirement));
}

static void read_metadata(const struct distribution *distribution, struct package *package)
{
    string_list headers = metadata_headers(distribution);
    list_each (header, &headers) {
        if (text_starts_with(header, "Name:"))
            package->name = text_trim(text_after(header, ":"));
        else if (text_starts_with(header, "Version:"))
            package->version = text_trim(text_after(header, ":"));
        else if (text_starts_with(header, "Metadata-Version:"))
            package->metadata_version = text_trim(text_after(header, ":"));
        else if (text_starts_with(header, "Requires-Python:"))
            package->requires_python = text_trim(text_after(header, ":"));
        else if (text_starts_with(header, "Requires-Dist:"))
            add_requirement(package, text_trim(text_after(header, ":")));
    }
    if (!package->version) {
        package->version =
            text_before(text_after(path_name(distribution->path), "-"), ".dist-info");
        package->problem = text_format("%s has no metadata that can be read", distribution->path);
    }
}

/* A section of this file is headed [extra], [:marker] or [extra:marker]. */
static void read_egg_requirements(const struct distribution *distribution, struct package *package)
{
    string_list lines = lines_of(distribution, "requires.txt");
    const char *section = NULL;
    list_each (line, &lines) {
        if (*line == '[')
            section = text_or(text_before(line + 1, "]"), "");
        else if (!section)
            add_requirement(package, line);
        else if (*section == ':')
            add_requirement(package, text_format("%s; %s", line, section + 1));
    }
}

static enum installer installer_kind(struct distribution *distribution)
{
    const char *installer = installer_of(distribution);
    if (text_equal(installer, "conda"))
        return INSTALLER_CONDA;
    if (text_equal(installer, "rpm"))
        return INSTALLER_RPM;
    if (text_equal(distribution->site, "/usr/lib/python3/dist-packages") &&
        !text_equal(installer, "pip"))
        return INSTALLER_DPKG;
    return text_matches_any(installer, "uv uv-*") ? INSTALLER_UV : INSTALLER_PIP;
}

struct package *distribution_package(struct trace *trace, struct distribution *distribution)
{
    struct package *package = trace_package(trace, distribution->path);
    if (package)
        return package;
    package = trace_add_package(trace, distribution->path, distribution->name);
    package->installer = installer_kind(distribution);
    package->root = distribution->site;
    package->environment = inventory_prefix_of(trace, distribution->site);
    const char *url = read_direct_url(distribution, &package->editable);
    package->source_url = url_without_secrets(url);
    package->checkout = package->editable ? checkout_at(url) : NULL;
    bool is_egg = !text_ends_with(distribution->path, ".dist-info");
    /* `setup.py develop` leaves the egg-info in the sources. */
    if (text_ends_with(distribution->path, ".egg-info") && !installer_of(distribution) &&
        !folder_is_site(distribution->site))
        package->editable = true;
    read_metadata(distribution, package);
    if (is_egg && !package->requirements.count)
        read_egg_requirements(distribution, package);
    package->problem = text_or(distribution->problem, package->problem);
    return package;
}

void distribution_describe_build(const struct distribution *distribution, struct package *package)
{
    package->installed_unix = identity_of(distribution->path).modified_ns / NANOSECONDS_PER_SECOND;
    string_list lines = package->has_binaries ? lines_of(distribution, "WHEEL") : (string_list){0};
    list_each (line, &lines)
        if (text_starts_with(line, "Tag:"))
            list_push(&package->tags, text_trim(text_after(line, ":")));
}
