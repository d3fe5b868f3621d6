/* A package asks for a module or a name that is not there, and no metadata foretold it. */
#include "rules/packages/trouble.h"

#define COMPILED_NAMES "*_C C *_ext *cuda* *_ops"
/* In a checkout, these are as likely to be a slip of its author's. */
#define PRIVATE_NAMES "_[!_]* lib*"
#define REFUSAL_WORDS "*[Rr]equire* *ompatible* *[Nn]eeds* *supported* *>=*"

static void check_unbuilt(struct finding *finding, const struct package *package,
                          const struct run_error *error)
{
    const char *missed = miss_whole(error->miss), *name = miss_last(error->miss);
    bool is_from_plain_module = error->miss.name && text_ends_with(error->message, ".py)") &&
                                !text_ends_with(error->message, "/__init__.py)");
    bool is_its_own_wish = error->import || strings_contain(&package->spells_missed, missed);
    if (package->has_binaries || is_from_plain_module || !is_its_own_wish ||
        text_ends_with(error->type, "AttributeError") || text_contains(missed, "version") ||
        !text_matches_any(name,
                          package->editable ? COMPILED_NAMES : COMPILED_NAMES " " PRIVATE_NAMES))
        return;
    finding_add(finding, FINDING_EXTENSION_NOT_LOADED, HARM_NONE,
                "%s was installed without its compiled part.", package_label(package));
    finding_because(finding, "It imports %s, and has no such module.", missed);
    finding_explains(finding, error);
    finding_concerns(finding, SUBJECT_PACKAGE, package->record);
    fix_lesser_build(
        &finding->fix, package,
        text_format("Build %s again with its extensions, or install a wheel that has them.",
                    package->name));
}

/* What was imported under that name may be a stray copy, or may have failed to load. */
static bool is_whole(const struct trace *trace, const struct package *owner, const char *missed)
{
    const char *top = text_before(missed, ".");
    return !strings_contain(&owner->lists_missed, missed) &&
           !any_of(import, imports_of(trace),
                   text_equal(import->name, top) && import->package != owner) &&
           (trace_framework_at(trace, path_join(owner->site, text_or(top, ""))) ||
            !any_of(load, trace->loads,
                    load->diagnosis && !load->recovered &&
                        trace_owner(trace, load->path) == owner));
}

/* Where no range is known, the older of the two is upgraded. */
static void fix_older(struct fix *fix, const struct package *caller, const struct package *other,
                      const char *range)
{
    if (!range && package_looks_newer(fix->trace, caller, other))
        range = range_beyond(other->version, true);
    const char *later =
        text_format("%s%s", caller->name, range_beyond(text_or(caller->version, "0"), true));
    /* No binary has to fit here, so any later release may do. */
    if (!range && package_is_framework(fix->trace, other) && package_is_published(caller) &&
        !caller->has_binaries)
        fix_require(fix, caller, later, later);
    else
        fix_fit(fix, caller, other, range);
}

static void add_incompatible(struct finding *finding, const struct run_error *error,
                             const struct package *caller, const char *verb,
                             const struct package *other)
{
    finding_add(finding, FINDING_PACKAGE_INCOMPATIBLE, HARM_NONE, "%s %s%s.",
                caller ? package_label(caller) : "The program", verb,
                other ? package_label(other) : "");
    finding_explains(finding, error);
    finding_concerns_release(finding, other);
}

static void check_moved(const struct trace *trace, struct finding *finding,
                        const struct run_error *error, const struct moved_name *moved)
{
    const struct package *owner =
        graph_package(graph_environment(trace, error->process), moved->package);
    const struct package *caller = graph_path_owner(
        trace, last_of(file, error->files, !owner || graph_path_owner(trace, file) != owner));
    if (owner && pep440_allows(moved->range, owner->version) != FIT_NO)
        return;
    const char *wanted = text_format("%s%s", moved->package, moved->range);
    add_incompatible(finding, error, caller,
                     owner ? "does not work with "
                           : text_format("needs %s, which is not installed", moved->package),
                     owner);
    finding_because(finding, "It uses %s, which only %s has.",
                    text_or(miss_whole(error->miss), "an interface"), wanted);
    bool is_users = !caller || caller->editable;
    if (owner && is_users && *moved->range == '<')
        fix_advise(&finding->fix, "Change that line of %s. Or go back to an old %s.",
                   path_name(text_or(error->source, "the program")), owner->name);
    if (owner && !is_users)
        fix_fit(&finding->fix, caller, owner, moved->range);
    else
        fix_require(&finding->fix, owner ?: caller, wanted, wanted);
}

static void report_lacking(const struct trace *trace, struct finding *finding,
                           const struct run_error *error, const struct package *caller,
                           const struct package *owner)
{
    add_incompatible(finding, error, caller, "does not work with ", owner);
    /* An extension for another torch fails in both ways. */
    finding_concerns(finding, SUBJECT_PACKAGE,
                     package_is_framework(trace, owner) ? caller->record : NULL);
    finding_because(finding,
                    "It uses %s, which this %s lacks. No requirement says which release has "
                    "it, but %s seems to be the older of the two.",
                    miss_whole(error->miss), owner->name,
                    package_looks_newer(trace, caller, owner) ? owner->name : caller->name);
    fix_older(&finding->fix, caller, owner, NULL);
}

static bool names_release(const struct run_error *error, const struct package *package)
{
    const char *name = package_python_name(package);
    const char *first_word = text_or(text_before(name, "-"), name);
    return package->site && !text_matches_any(first_word, "? ?? nvidia cuda") &&
           error_holds(error, first_word) && message_has_version(error->message, package->version);
}

/* A package checks the version of another by itself, and names the two. */
static void check_refusal(struct finding *finding, const struct run_error *error,
                          const struct package *caller)
{
    const struct package *other =
        first_of(each, caller->seen_from->packages,
                 !text_equal(each->version, caller->version) && names_release(error, each));
    if (!other)
        return;
    const char *range = message_range(error->message, other->version);
    add_incompatible(finding, error, caller, "refuses ", other);
    finding_because(finding, "It checks that version by itself%s%s.",
                    range ? ", and asks for " : "", text_or(range, ""));
    fix_older(&finding->fix, caller, other, range);
}

RULE(rule_name_missed, error, ending_of(trace)->program_errors)
{
    const char *missed = miss_whole(error->miss);
    const struct environment *environment = graph_environment(trace, error->process);
    const struct package *caller = graph_path_owner(trace, error->source);
    const struct package *owner = graph_module_owner(environment, missed);
    const struct moved_name *moved = moved_name_of(missed, error->message);
    if (!graph_is_whole(environment) || (owner && !is_whole(trace, owner, missed)))
        return;
    if (moved)
        check_moved(trace, finding, error, moved);
    else if (caller && (owner == caller || (!owner && text_matches_any(missed, "*_C *_cuda*"))))
        check_unbuilt(finding, caller, error);
    else if (owner && owner->version && caller && !caller->editable &&
             strings_contain(&caller->spells_missed, missed) &&
             !text_contains(error->message, "partially initialized"))
        report_lacking(trace, finding, error, caller, owner);
    else if (!missed && caller && caller->seen_from && !text_contains(error->message, ".so") &&
             text_matches_any(error->message, REFUSAL_WORDS))
        check_refusal(finding, error, caller);
}
