/* A package asks for a module or a name that is not there, and no metadata foretold it. */

#include "base/path.h"
#include "base/text.h"
#include "fix/guard.h"
#include "fix/ranges.h"
#include "formats/requirements/pep440.h"
#include "graph/imports.h"
#include "knowledge/python_packages.h"
#include "rules/packages/trouble.h"
#include "trace/torch.h"
#include "words/packages.h"

#define COMPILED_NAMES "*_C C *_ext *cuda* *_ops"
/* In a checkout, these are as likely to be a slip of its author's. */
#define PRIVATE_NAMES "_[!_]* lib*"
#define REFUSAL_WORDS "*[Rr]equire* *ompatible* *[Nn]eeds* *supported* *>=*"

static bool lacks_compiled_part(const struct package *package, const struct run_error *error,
                                struct miss miss)
{
    const char *missed = miss_whole(miss), *name = miss_last(miss);
    bool is_from_plain_module = miss.name && text_ends_with(error->message, ".py)") &&
                                !text_ends_with(error->message, "/__init__.py)");
    bool is_its_own_wish = error_import(error) || strings_contain(&package->spells_missed, missed);
    if (package->has_binaries || is_from_plain_module || !is_its_own_wish ||
        text_ends_with(error->type, "AttributeError") || text_contains(missed, "version"))
        return false;
    return text_matches_any(name, COMPILED_NAMES) ||
           (!package->editable && text_matches_any(name, PRIVATE_NAMES));
}

static void report_unbuilt(finding_list *findings, const struct package *package,
                           const struct run_error *error, const char *missed)
{
    struct finding *finding =
        finding_add(findings, FINDING_EXTENSION_NOT_LOADED, HARM_NONE,
                    "%s was installed without its compiled part.", package_label(package));
    finding_because(finding, "It imports %s, and has no such module.", missed);
    finding_explains(finding, error);
    finding_concerns(finding, SUBJECT_PACKAGE, package->record);
    finding->fix.otherwise = text_format(
        "Build %s again with its extensions, or install a wheel that has them.", package->name);
    fix_lesser_build(&finding->fix, package);
}

/* What was imported under that name may be a stray copy, or may have failed to load. */
static bool is_whole(const struct trace *trace, const struct package *owner, const char *missed)
{
    import_list imports = imports_of(trace);
    list_each (import, &imports)
        if (text_equal(import->name, text_before(missed, ".")) && import->package != owner)
            return false;
    list_each (load, &trace->loads)
        if (load->diagnosis && !load->recovered && trace_owner(trace, load->path) == owner &&
            !trace_framework_at(trace,
                                path_join(owner->site, text_or(text_before(missed, "."), ""))))
            return false;
    return !strings_contain(&owner->lists_missed, missed);
}

/* Where no range is known, the older of the two is upgraded. */
static void fix_older(const struct trace *trace, struct fix *fix, const struct package *caller,
                      const struct package *other, const char *range)
{
    if (!range && package_looks_newer(trace, caller, other))
        range = range_beyond(other->version, true);
    const char *later =
        text_format("%s%s", caller->name, range_beyond(text_or(caller->version, "0"), true));
    /* No binary has to fit here, so any later release may do. */
    if (!range && package_is_framework(trace, other) && package_is_published(caller) &&
        !caller->has_binaries)
        fix_require(fix, caller, (struct fix_request){later, later, NULL});
    else
        fix_fit(trace, fix, caller, other, range);
}

static void report_moved(const struct trace *trace, finding_list *findings,
                         const struct run_error *error, const struct package *caller,
                         const struct package *owner, const struct moved_name *moved)
{
    const char *missed = text_or(miss_whole(miss_parse(error->message)), "an interface");
    const char *who = caller ? package_label(caller) : "The program";
    struct finding *finding =
        owner ? finding_add(findings, FINDING_PACKAGE_INCOMPATIBLE, HARM_NONE,
                            "%s does not work with %s.", who, package_label(owner))
              : finding_add(findings, FINDING_PACKAGE_INCOMPATIBLE, HARM_NONE,
                            "%s needs %s, which is not installed.", who, moved->package);
    finding_explains(finding, error);
    finding_concerns_release(finding, owner);
    if (!moved) {
        /* An extension for another torch fails in both ways. */
        finding_concerns(finding, SUBJECT_PACKAGE,
                         package_is_framework(trace, owner) ? caller->record : NULL);
        bool is_newer = package_looks_newer(trace, caller, owner);
        finding_because(finding,
                        "It uses %s, which this %s lacks. No requirement says which release has "
                        "it, but %s seems to be the older of the two.",
                        missed, owner->name, is_newer ? owner->name : caller->name);
        fix_older(trace, &finding->fix, caller, owner, NULL);
        return;
    }
    const char *wanted = text_format("%s%s", moved->package, moved->range);
    finding_because(finding, "It uses %s, which only %s has.", missed, wanted);
    if (owner && *moved->range == '<' && (!caller || caller->editable))
        fix_advise(&finding->fix, "Change that line of %s. Or go back to an old %s.",
                   path_name(text_or(error_source(trace, error), "the program")), owner->name);
    if (caller && owner && !caller->editable)
        fix_fit(trace, &finding->fix, caller, owner, moved->range);
    else
        fix_require(&finding->fix, owner ? owner : caller,
                    (struct fix_request){wanted, wanted, NULL});
}

static void check_known(const struct trace *trace, finding_list *findings,
                        const struct run_error *error, const struct moved_name *moved)
{
    const struct package *owner =
        graph_package(graph_environment(trace, error->process), moved->package);
    const struct package *caller = NULL;
    string_list files = error_files(error);
    list_each (file, &files)
        caller = owner && graph_path_owner(trace, file) == owner ? caller
                                                                 : graph_path_owner(trace, file);
    if (!owner || pep440_allows(moved->range, owner->version) == FIT_NO)
        report_moved(trace, findings, error, caller, owner, moved);
}

/* A package checks the version of another by itself, and names the two. */
static void check_refusal(const struct trace *trace, finding_list *findings,
                          const struct run_error *error, const struct package *caller)
{
    list_each (other, &caller->seen_from->packages) {
        const char *name = package_python_name(other);
        const char *first_word = text_or(text_before(name, "-"), name);
        if (other == caller || !other->site || text_matches_any(first_word, "? ?? nvidia cuda") ||
            !error_holds(error, first_word) ||
            !message_has_version(error->message, other->version) ||
            text_equal(other->version, caller->version))
            continue;
        const char *range = message_range(error->message, other->version);
        struct finding *finding =
            finding_add(findings, FINDING_PACKAGE_INCOMPATIBLE, HARM_NONE, "%s refuses %s.",
                        package_label(caller), package_label(other));
        finding_because(finding, "It checks that version by itself%s%s.",
                        range ? ", and asks for " : "", text_or(range, ""));
        finding_explains(finding, error);
        finding_concerns_release(finding, other);
        fix_older(trace, &finding->fix, caller, other, range);
        return;
    }
}

static void check_error(const struct trace *trace, finding_list *findings,
                        const struct run_error *error)
{
    struct miss miss = miss_parse(error->message);
    const char *missed = miss_whole(miss);
    const struct environment *environment = graph_environment(trace, error->process);
    const struct package *caller = graph_path_owner(trace, error_source(trace, error));
    const struct package *owner = graph_module_owner(environment, missed);
    const struct moved_name *moved = moved_name_of(missed, error->message);
    if (!graph_is_whole(environment) || (owner && !is_whole(trace, owner, missed)))
        return;
    if (moved) {
        check_known(trace, findings, error, moved);
    } else if (caller && (owner == caller || (!owner && text_matches_any(missed, "*_C *_cuda*")))) {
        if (lacks_compiled_part(caller, error, miss))
            report_unbuilt(findings, caller, error, missed);
    } else if (owner && owner->version && caller && !caller->editable &&
               strings_contain(&caller->spells_missed, missed) &&
               !text_contains(error->message, "partially initialized")) {
        report_moved(trace, findings, error, caller, owner, NULL);
    } else if (!missed && caller && caller->seen_from && !text_contains(error->message, ".so") &&
               text_matches_any(error->message, REFUSAL_WORDS)) {
        check_refusal(trace, findings, error, caller);
    }
}

void rule_name_missed(const struct trace *trace, finding_list *findings)
{
    run_error_list errors = errors_of_program(trace);
    list_each (error, &errors)
        check_error(trace, findings, error);
}
