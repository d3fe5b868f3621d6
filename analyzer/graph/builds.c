#include "graph/builds.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "knowledge/components.h"

#define DIGITS "0123456789"
#define MUSL "musl (Alpine Linux)"

const char *module_tag_other_platform(const struct trace *trace,
                                      const struct environment *environment, const char *tag)
{
    string_list parts = text_split(tag, "-");
    long own = environment ? version_part(environment->python_version, 1) : -1;
    long minor = text_starts_with(tag, "3") ? version_part(tag + 1, 0) : -1;
    if (own >= 0 && minor >= 0 && own != minor)
        return text_format("Python 3.%ld", minor);
    if (text_ends_with(tag, "-darwin"))
        return "macOS";
    if (text_ends_with(tag, "-musl") && trace->run.glibc)
        return MUSL;
    const char *machine = parts.count > 3 ? parts.items[1] : NULL;
    return text_matches_any(machine, "x86_64 aarch64") && trace->run.machine &&
                   !text_equal(machine, trace->run.machine)
               ? machine
               : NULL;
}

/* Some wheels that work anywhere are tagged for one Python or machine, so those are not held
 * against them. */
static const char *wheel_tag_other_platform(const struct trace *trace, const char *tag)
{
    if (text_contains(tag, "-macosx_"))
        return "macOS";
    return text_contains(tag, "-musllinux_") && trace->run.glibc ? MUSL : NULL;
}

const char *build_other_platform(const struct trace *trace, const struct package *package)
{
    const char *other = NULL;
    /* A wheel for every Python may hold a spare module for the one that built it. */
    bool suits_any_python = text_matches_any(list_first(&package->tags), "*-abi3-* *-none-*");
    list_each (tag, &package->module_tags)
        if (!(other = module_tag_other_platform(trace, suits_any_python ? NULL : package->seen_from,
                                                tag)))
            return NULL;
    if (other)
        return other;
    list_each (tag, &package->tags)
        if (!(other = wheel_tag_other_platform(trace, tag)))
            return NULL;
    return other;
}

/* "12.4" for digits that begin 124. */
static const char *cuda_from_digits(const char *digits)
{
    return digits && strspn(digits, DIGITS) == 3 ? text_format("%.2s.%c", digits, digits[2]) : NULL;
}

static int by_version(const void *left, const void *right)
{
    return version_compare(left, right);
}

string_list build_variants(const struct package *package, const char *base)
{
    string_list versions = {0};
    list_each (path, &package->versioned_binaries) {
        const char *rest = text_after(path_name(path), base);
        if (rest)
            strings_push_unique(&versions, text_equal(base, "cuda")
                                               ? cuda_from_digits(rest)
                                               : version_truncate(rest + strspn(rest, "-_"), 3));
    }
    list_sort(&versions, by_version);
    return versions;
}

/* flash-attn's "+cu12torch2.4cxx11abiFALSE", and PyTorch Geometric's "+pt24cu121". */
static const char *named_torch(const struct package *package)
{
    const char *local =
        text_or(text_after(package->version, "+"), text_after(path_name(package->source_url), "-"));
    const char *digits = text_after(local, "pt");
    if (text_matches(digits, "[12][0-9]*"))
        return text_format("%c.%ld", digits[0], version_part(digits + 1, 0));
    const char *series = version_truncate(text_after(local, "torch"), 2);
    return version_part(series, 1) < 0 ? NULL : series;
}

/* A published binary that asks for torch>=2.3.0 was built on it. A much lower bound says only how
 * far back its source goes. */
static const char *lowest_torch(const struct trace *trace, const struct package *package)
{
    need_list needs = needs_of(trace, package->source_url || package->editable ? NULL : package);
    list_each (need, &needs)
        if (text_equal(need->name, "torch") && text_matches(need->versions, ">=*") &&
            !text_contains(need->versions, ",") &&
            version_compare(need->versions + 2, "2.1") >= 0 &&
            (version_part(need->versions + 2, 2) >= 0 ||
             text_contains(list_first(&package->tags), "manylinux")))
            return text_format("%ld.%ld", version_part(need->versions + 2, 0),
                               version_part(need->versions + 2, 1));
    return NULL;
}

const char *build_likely_torch(const struct trace *trace, const struct package *package,
                               const char *torch_version)
{
    const char *series =
        package ? text_or(named_torch(package), lowest_torch(trace, package)) : NULL;
    return version_part(series, 1) < 0 || version_has_prefix(torch_version, series) ? NULL : series;
}

const char *build_named_cuda(const struct package *package)
{
    const char *label = text_or(package->build, text_after(package->version, "+"));
    return text_or(cuda_from_digits(text_after(label, "cuda")),
                   cuda_from_digits(text_after(label, "cu")));
}

/* conda keeps the library of lightgbm in liblightgbm. */
static bool is_part_of(const struct package *part, const struct package *package)
{
    return part && (part == package ||
                    (package_is_conda_record(part) && text_starts_with(part->name, "lib") &&
                     text_starts_with(package_python_name(package), part->name + strlen("lib"))));
}

bool build_lacks_cuda(const struct trace *trace, const struct package *package)
{
    bool has_binary = false;
    list_each (load, &trace->loads) {
        if (library_component(load->name) &&
            (is_part_of(trace_owner(trace, load->requested_by), package) ||
             graph_path_owner(trace, load->python_caller) == package))
            return false;
        const struct file *file = trace_file(trace, load->path);
        if (!file || !is_part_of(trace_package(trace, file->package), package))
            continue;
        if (load->failed || file->static_cudart || file->component)
            return false;
        list_each (name, &file->needed)
            if (library_component(name) || library_framework(name))
                return false;
        has_binary = true;
    }
    return has_binary;
}
