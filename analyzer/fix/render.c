#include "base/pool.h"
#include "base/text.h"
#include "fix/guard.h"
#include "formats/requirements/pep508.h"
#include "knowledge/downloads.h"

enum {
    MEGABYTES_PER_GIGABYTE = 1000,
    /* More absent requirements than this are left to the resolver to list. */
    REQUIREMENTS_LISTED = 2,
};

/* What conda's own packages need comes from conda, and what wheels need comes as wheels. */
static const string_list *requirements_for(struct target *target, const struct fix_step *step)
{
    if (target->conda_prefix && !step->conda.count)
        *target = target_for_wheels(*target);
    if (target->conda_prefix)
        return &step->conda;
    bool is_systems = system_installer.serves(target);
    return is_systems ? &step->system : &step->pypi;
}

static void note_download(struct script *script, const struct target *target,
                          const struct order *order)
{
    int megabytes = 0;
    list_each (word, &order->wanted) {
        const char *name = pep508_parse(word).name;
        const struct package *installed = graph_package(target->environment, name);
        bool stays = installed && text_equal(word, wheel_pin(installed)) && !order->flavor &&
                     !(order->flags & ORDER_AGAIN);
        if (!stays && !text_equal(order->flavor, "cpu") && !text_contains(word, "cpu"))
            megabytes += download_megabytes(name, !(order->flags & ORDER_ALONE));
    }
    if (megabytes >= MEGABYTES_PER_GIGABYTE)
        strings_push_unique(&script->notes, text_format("The download is up to %d GB.",
                                                        (megabytes + MEGABYTES_PER_GIGABYTE / 2) /
                                                            MEGABYTES_PER_GIGABYTE));
}

static bool spell_install(struct script *script, const struct trace *trace, const struct fix *fix,
                          const struct fix_step *step, unsigned flags)
{
    struct target target = target_of(trace, step->place);
    if (step->folder)
        target = target_for_wheels(
            (struct target){trace, .environment = target.environment, .folder = step->folder});
    struct order order = step->order;
    /* What the guard adds must not reach the step. */
    order.held.capacity = order.held.count;
    order.binaries.capacity = order.binaries.count;
    order.flags |= flags;
    const string_list *requirements = requirements_for(&target, step);
    list_each (word, requirements)
        list_push(&order.wanted, word);
    if (!order.wanted.count || (!step->folder && !guard_install(script, &target, fix, &order)))
        return false;
    if (!(flags & ORDER_TRIAL))
        note_download(script, &target, &order);
    /* A lock file that lacks them was made from metadata that does. */
    if (step->completes_place && order.wanted.count > REQUIREMENTS_LISTED && target.takes_wheels &&
        !target.project && !target.folder) {
        order.wanted = text_words(wheel_pin(step->place), " ");
        order.held.count = 0;
        guard_install(script, &target, fix, &order);
    }
    return target_install(script, &target, &order);
}

static const struct fix_step *install_after(const struct fix *fix, size_t index)
{
    for (; index < fix->steps.count; index++)
        if (fix->steps.items[index]->kind == STEP_INSTALL)
            return fix->steps.items[index];
    return NULL;
}

/* The copy that is about to go would satisfy a trial. */
static bool names_removed(const struct fix_step *install, const struct fix_step *removal)
{
    list_each (word, &install->pypi)
        list_each (package, &removal->removed)
            if (text_equal(pep508_parse(word).name, package_python_name(package)))
                return true;
    return false;
}

/* Nothing is removed until what replaces it has been found. */
static bool spell_removal(struct script *script, const struct trace *trace, const struct fix *fix,
                          size_t index, const struct fix_step **tried)
{
    const struct fix_step *step = fix->steps.items[index], *next = install_after(fix, index);
    struct target target = target_of(trace, step->place);
    if (next && !step->removes_no_files && next != *tried) {
        *tried = next;
        if (!spell_install(script, trace, fix, next,
                           ORDER_TRIAL |
                               (names_removed(next, step) ? ORDER_AGAIN | ORDER_ALONE : 0)))
            return false;
    }
    string_list names = {0};
    list_each (package, &step->removed) {
        if (!guard_removal(script, &target, package, next != NULL))
            return false;
        list_push(&names, package->name);
    }
    return target_remove(script, &target, &names);
}

static bool spell(struct script *script, const struct trace *trace, const struct fix *fix);

static const char *as_one_command(const struct script *script)
{
    const char *line = text_join(&script->lines, " && ");
    return text_contains(line, " && ") ? text_format("{ %s; }", line) : line;
}

static bool spell_either(struct script *script, const struct trace *trace,
                         const struct fix_step *step)
{
    struct script first = {0}, second = {0};
    bool has_first = spell(&first, trace, step->first);
    bool has_second = spell(&second, trace, step->second);
    if (!has_first && !has_second) {
        script->obstacle = text_or(first.obstacle, second.obstacle);
        return false;
    }
    const struct script *chosen = has_first ? &first : &second;
    list_each (note, &chosen->notes)
        strings_push_unique(&script->notes, note);
    strings_push_unique(&script->notes, (has_first ? step->first : step->second)->advice);
    if (has_first && has_second && step->first_may_fail) {
        list_push(&script->lines,
                  text_format("%s || %s", as_one_command(&first), as_one_command(&second)));
        list_push(&script->notes, "Only if there is no such release does the part after || run.");
        list_each (note, &second.notes)
            strings_push_unique(&script->notes, note);
        return true;
    }
    list_each (line, &chosen->lines)
        list_push(&script->lines, line);
    return true;
}

static bool are_alike(const struct fix_step *left, const struct fix_step *right)
{
    return left && left->kind == STEP_INSTALL && right->kind == STEP_INSTALL && left->place &&
           right->place && left->place->installer == right->place->installer &&
           text_equal(left->place->root, right->place->root) &&
           text_equal(left->place->channel, right->place->channel) &&
           left->order.flags == right->order.flags &&
           text_equal(left->order.flavor, right->order.flavor) &&
           !left->pypi.count == !right->pypi.count && !left->conda.count == !right->conda.count;
}

static string_list joined(string_list left, const string_list *right)
{
    left.capacity = left.count;
    list_each (word, right)
        strings_push_unique(&left, word);
    return left;
}

/* A resolver that is asked twice may undo its first answer. */
static const struct fix *with_installs_joined(const struct fix *fix)
{
    struct fix *shorter = NEW(struct fix);
    list_each (step, &fix->steps) {
        struct fix_step *last = list_last(&shorter->steps);
        if (!are_alike(last, step)) {
            list_push(&shorter->steps, NEW(struct fix_step));
            *shorter->steps.items[shorter->steps.count - 1] = *step;
            continue;
        }
        last->pypi = joined(last->pypi, &step->pypi);
        last->conda = joined(last->conda, &step->conda);
        last->system = joined(last->system, &step->system);
        last->order.binaries = joined(last->order.binaries, &step->order.binaries);
        last->completes_place &= step->completes_place && step->place == last->place;
    }
    return shorter;
}

static bool spell(struct script *script, const struct trace *trace, const struct fix *fix)
{
    const struct fix_step *tried = NULL;
    fix = with_installs_joined(fix);
    list_each (step, &fix->steps) {
        strings_push_unique(&script->notes, step->note);
        if (step->kind == STEP_SHELL)
            list_push(&script->lines, step->words);
        else if (step->kind == STEP_INSTALL ? !spell_install(script, trace, fix, step, 0)
                 : step->kind == STEP_REMOVE
                     ? !spell_removal(script, trace, fix, step_index, &tried)
                     : !spell_either(script, trace, step))
            return false;
    }
    if (tried) {
        const char *chain = text_join(&script->lines, " && ");
        script->lines = (string_list){0};
        list_push(&script->lines, chain);
    }
    return script->lines.count > 0;
}

static void add_in_words(string_list *sentences, const struct fix *fix)
{
    list_each (step, &fix->steps) {
        const string_list *wanted = step->pypi.count    ? &step->pypi
                                    : step->conda.count ? &step->conda
                                                        : &step->system;
        if (step->kind == STEP_EITHER) {
            add_in_words(sentences, step->first);
            strings_push_unique(sentences, step->first->advice);
        } else if (step->kind != STEP_SHELL) {
            strings_push_unique(
                sentences,
                text_or(step->words, text_format("Install %s.", text_join(wanted, " "))));
        }
    }
}

void fix_render(const struct trace *trace, struct fix *fix)
{
    struct script script = {0};
    string_list sentences = {0};
    if (spell(&script, trace, fix)) {
        list_each (line, &script.lines)
            strings_push_unique(&fix->commands, line);
        sentences = script.notes;
    } else {
        strings_push_unique(&sentences, fix->otherwise);
        if (!fix->otherwise)
            add_in_words(&sentences, fix);
        strings_push_unique(&sentences, script.obstacle);
    }
    strings_push_unique(&sentences, fix->advice);
    fix->advice = sentences.count ? text_join(&sentences, " ") : NULL;
}
