#include "knowledge/machines.h"

#include <string.h>

#include "base/text.h"
#include "base/version.h"
#include "knowledge/drivers.h"
#include "knowledge/gpu_names.h"
#include "knowledge/image.h"
#include "knowledge/targets.h"

enum {
    /* Driver releases, such as 550.54, have been numbered above this since before CUDA. */
    HIGHEST_CUDA_MAJOR = 99,
    /* A bare number from here up is a model, such as 980 or 4090, and no compute capability. */
    LOWEST_MODEL_NUMBER = 200,
};

/* Slurm writes "gpu:TYPE:COUNT" or "TYPE:COUNT", and accounts for "gres/gpu:TYPE=COUNT". */
static const char *without_slurm_syntax(const char *text)
{
    string_list parts = text_split(text, ":=");
    bool has_resource = parts.count > 1 && strcasestr(parts.items[0], "gpu");
    bool has_type = parts.count > 2 || !text_matches_any(list_last(&parts), "[0-9] [0-9][0-9]");
    return !has_resource ? parts.items[0] : has_type ? parts.items[1] : "";
}

static const char *why_unknown(const char *text, const gpu_model_list *choices)
{
    string_list names = {0};
    list_each (model, choices)
        list_push(&names, text_format("%s (sm_%u)", model->name, model->sm));
    if (names.count)
        return text_format("'%s' may be several GPUs. Name one of: %s", text,
                           text_join(&names, ", "));
    names = gpu_names_near(without_slurm_syntax(text));
    return text_format("no GPU is known as '%s'. %s a compute capability, such as sm_90 or 9.0, "
                       "which `nvidia-smi --query-gpu=compute_cap --format=csv` prints",
                       text,
                       names.count ? text_format("Nearest: %s. Or give", text_join(&names, ", "))
                                   : "Give a name, such as H100, or");
}

static void assume_driver(struct machine *machine, unsigned sm)
{
    const struct gpu_architecture *architecture = gpu_architecture_of(sm);
    const char *last = architecture ? architecture->last_driver : NULL;
    machine->driver = text_or(last, driver_newest_branch());
    machine->driver_cuda = last ? driver_highest_cuda(last) : NULL;
    machine->driver_assumed = true;
}

const char *machine_set_gpu(struct machine *machine, const char *text)
{
    const char *name = text_trim(without_slurm_syntax(text));
    const char *number = strncasecmp(name, "sm", 2) == 0 ? text_format("sm%s", name + 2) : name;
    unsigned sm = gpu_arch_parse(number);
    bool is_model = !sm || version_part(number, 0) >= LOWEST_MODEL_NUMBER;
    if (is_model) {
        gpu_model_list models = gpu_models_named(name);
        if (models.count != 1)
            return why_unknown(text, &models);
        sm = models.items[0]->sm;
        machine->gpu = models.items[0]->name;
        machine->host = models.items[0]->has_arm_host ? "aarch64" : NULL;
    }
    machine->arch = text_format("sm_%u", sm);
    machine->gpu = is_model ? machine->gpu : machine->arch;
    assume_driver(machine, sm);
    return NULL;
}

const char *machine_set_driver(struct machine *machine, const char *text)
{
    text = text_trim(text);
    bool is_version = text[strspn(text, "0123456789.")] == '\0' && !text_ends_with(text, ".") &&
                      !text_contains(text, "..");
    long major = is_version ? version_part(text, 0) : -1;
    if (major > HIGHEST_CUDA_MAJOR && driver_is_at_least(text, driver_oldest_branch())) {
        machine->driver = text;
        machine->driver_cuda = driver_highest_cuda(text);
    } else if (major >= 1 && major <= HIGHEST_CUDA_MAJOR) {
        machine->driver_cuda = version_truncate(text_format("%s.0", text), 2);
        machine->driver = driver_branch_for_cuda(machine->driver_cuda);
    } else {
        return text_format("a driver is a release from %s on, such as 535 or 535.104.05, or its "
                           "CUDA version, such as 12.4, not '%s'. nvidia-smi prints both",
                           driver_oldest_branch(), text);
    }
    machine->driver_assumed = false;
    return NULL;
}

const char *machine_why_impossible(const struct machine *machine)
{
    const struct gpu_architecture *row = gpu_architecture_of(gpu_arch_parse(machine->arch));
    if (!row || !row->oldest_driver)
        return NULL;
    bool is_early = machine->driver ? !driver_is_at_least(machine->driver, row->oldest_driver)
                                    : version_compare(machine->driver_cuda, row->first_cuda) < 0;
    if (is_early)
        return text_format("there is no %s: that GPU needs driver %s or later",
                           machine_label(machine), row->oldest_driver);
    bool is_late = row->last_driver && (!machine->driver_cuda ||
                                        version_compare(machine->driver_cuda,
                                                        driver_highest_cuda(row->last_driver)) > 0);
    return is_late ? text_format("there is no %s: the last driver for that GPU is %s",
                                 machine_label(machine), row->last_driver)
                   : NULL;
}

const char *machine_driver_label(const struct machine *machine)
{
    if (machine->driver_assumed && !machine->driver_cuda)
        return "the newest driver";
    return machine->driver
               ? text_format("driver %s", machine->driver)
               : text_format("a driver for CUDA %s", text_or(machine->driver_cuda, "?"));
}

const char *machine_label(const struct machine *machine)
{
    const char *driver = machine_driver_label(machine);
    return machine->gpu ? text_format("%s with %s", machine->gpu, driver) : driver;
}
