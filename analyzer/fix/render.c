/* From steps to shell lines, or else to words. */
#include "fix/installers/installer.h"
#include "knowledge/downloads.h"

enum {
    MEGABYTES_PER_GIGABYTE = 1000,
    REQUIREMENTS_LISTED = 2, /* more absent ones than this are left to the resolver to list */
};

static void note_download(const struct target *target, const struct order *order)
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
    if (megabytes >= MEGABYTES_PER_GIGABYTE && !(order->flags & ORDER_TRIAL))
        script_note(target->script, "The download is up to %d GB.",
                    (megabytes + MEGABYTES_PER_GIGABYTE / 2) / MEGABYTES_PER_GIGABYTE);
}

static void spell_install(struct script *script, const struct fix *fix, const struct fix_step *step,
                          unsigned flags)
{
    struct target target = target_of(script, fix->trace, step->place);
    if (step->folder)
        target = (struct target){script, fix->trace, .environment = target.environment,
                                 .folder = step->folder};
    /* What conda's own packages need comes from conda, and what wheels need comes as wheels. */
    if (step->folder || (target.conda_prefix && !step->conda.count))
        target = target_for_wheels(target);
    struct order order = step->order;
    order.wanted = target.conda_prefix ? step->conda
                   : target.is_systems ? step->system
                                       : step->pypi;
    order.flags |= flags;
    /* What the guard adds must not reach the step. */
    list_detach(&order.wanted);
    list_detach(&order.held);
    list_detach(&order.binaries);
    if (!step->folder && order.wanted.count)
        guard_install(&target, fix, &order);
    note_download(&target, &order);
    /* A lock file that lacks them was made from metadata that does. */
    if (step->completes_place && order.wanted.count > REQUIREMENTS_LISTED && target.takes_wheels &&
        !target.project && !target.folder) {
        order.wanted = text_words(wheel_pin(step->place), " ");
        order.held.count = 0;
        guard_install(&target, fix, &order);
    }
    target_spell(&target, &order);
}

/* Nothing is removed until what replaces it has been found. */
static void spell_removal(struct script *script, const struct fix *fix, size_t index,
                          const struct fix_step **tried)
{
    const struct fix_step *step = fix->steps.items[index];
    const struct fix_step *next =
        first_of(later, fix->steps, later_index > index && later->kind == STEP_INSTALL);
    struct target target = target_of(script, fix->trace, step->place);
    if (next && !step->removes_no_files && next != *tried) {
        /* The copy that is about to go would satisfy a trial. */
        string_list going = texts_of(package, step->removed, package_python_name(package));
        bool is_same = any_of(word, next->pypi, strings_contain(&going, pep508_parse(word).name));
        *tried = next;
        spell_install(script, fix, next, ORDER_TRIAL | (is_same ? ORDER_AGAIN | ORDER_ALONE : 0));
    }
    list_each (package, &step->removed)
        guard_removal(&target, package, next != NULL);
    target_spell(&target, &(struct order){texts_of(package, step->removed, package->name),
                                          .flags = ORDER_REMOVE});
}

static struct script spell(const struct fix *fix);

static const char *as_one_command(const struct script *script)
{
    const char *line = text_join(&script->lines, " && ");
    return text_contains(line, " && ") ? text_format("{ %s; }", line) : line;
}

static void spell_either(struct script *script, const struct fix_step *step)
{
    struct script first = spell(step->first), second = spell(step->second);
    const struct script *chosen = first.is_stuck ? &second : &first;
    if (chosen->is_stuck)
        script_stop(script, text_or(first.obstacle, second.obstacle));
    list_extend(&script->notes, chosen->notes);
    list_push(&script->notes, (first.is_stuck ? step->second : step->first)->advice);
    if (first.is_stuck || second.is_stuck || !step->first_may_fail) {
        list_extend(&script->lines, chosen->lines);
        return;
    }
    script_run(script, "%s || %s", as_one_command(&first), as_one_command(&second));
    script_note(script, "Only if there is no such release does the part after || run.");
    list_extend(&script->notes, second.notes);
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

static void join(string_list *words, string_list more)
{
    list_detach(words);
    list_each (word, &more)
        strings_push_unique(words, word);
}

/* A resolver that is asked twice may undo its first answer. */
static const struct fix *with_installs_joined(const struct fix *fix)
{
    struct fix *shorter = NEW_WITH(struct fix, .trace = fix->trace);
    list_each (step, &fix->steps) {
        struct fix_step *last = list_last(&shorter->steps);
        if (!are_alike(last, step)) {
            step_add(shorter, *step);
            continue;
        }
        join(&last->pypi, step->pypi);
        join(&last->conda, step->conda);
        join(&last->system, step->system);
        join(&last->order.binaries, step->order.binaries);
        last->completes_place &= step->completes_place && step->place == last->place;
    }
    return shorter;
}

static struct script spell(const struct fix *fix)
{
    struct script script = {.is_stuck = !fix->steps.count};
    const struct fix_step *tried = NULL;
    fix = with_installs_joined(fix);
    list_each (step, &fix->steps) {
        list_push(&script.notes, step->note);
        if (step->kind == STEP_SHELL)
            list_push(&script.lines, step->words);
        else if (step->kind == STEP_INSTALL)
            spell_install(&script, fix, step, 0);
        else if (step->kind == STEP_REMOVE)
            spell_removal(&script, fix, step_index, &tried);
        else
            spell_either(&script, step);
    }
    if (tried && script.lines.count) {
        script.lines.items[0] = text_join(&script.lines, " && ");
        script.lines.count = 1;
    }
    return script;
}

static void add_in_words(string_list *sentences, const struct fix *fix)
{
    list_each (step, &fix->steps) {
        string_list wanted = step->pypi.count    ? step->pypi
                             : step->conda.count ? step->conda
                                                 : step->system;
        if (step->kind == STEP_EITHER) {
            add_in_words(sentences, step->first);
            list_push(sentences, step->first->advice);
        } else if (step->kind != STEP_SHELL) {
            list_push(sentences,
                      step->words ?: text_format("Install %s.", text_join(&wanted, " ")));
        }
    }
}

void fix_render(struct fix *fix)
{
    struct script script = spell(fix);
    string_list sentences = {0};
    if (!script.is_stuck) {
        fix->commands = texts_of(line, script.lines, line);
        sentences = script.notes;
    } else if (fix->otherwise) {
        list_push(&sentences, fix->otherwise);
    } else {
        add_in_words(&sentences, fix);
    }
    list_push(&sentences, script.obstacle);
    list_push(&sentences, fix->advice);
    sentences = texts_of(sentence, sentences, sentence);
    fix->advice = sentences.count ? text_join(&sentences, " ") : NULL;
}
