#include "facts/gather.h"

#include "base/progress.h"
#include "facts/build/build.h"
#include "facts/copies.h"
#include "facts/cuda/driver.h"
#include "facts/cuda/toolkits.h"
#include "facts/describe.h"
#include "facts/examine/examine.h"
#include "facts/packages/installed.h"
#include "facts/python/environments.h"
#include "facts/python/extensions.h"
#include "facts/python/frameworks.h"
#include "facts/python/suspects.h"
#include "facts/search/search.h"

/* Each step may use what the earlier ones added. */
static const struct {
    const char *activity;
    void (*run)(struct trace *trace);
} steps[] = {
    {"reading Python environments", environments_gather},
    {"reading the installed packages", installed_gather},
    {"looking for CUDA toolkits", toolkits_gather},
    {"reading the loaded files", describe_loaded_files},
    {"reading the frameworks", frameworks_gather},
    {"looking for other copies", copies_add_rivals},
    {"reading the driver", driver_gather},
    {"following the loader's search", search_explain},
    {"examining the whole environment", examine_gather},
    {"checking the packages that failed", suspects_examine},
    {"reading torch's extensions", extensions_gather},
    {"checking torch's own libraries", torch_substitutes_gather},
    {"looking for nvcc", build_tools_gather},
    {"looking at the compilers", build_gather},
    {"reading the program's source", intents_gather},
};

void facts_gather(struct trace *trace)
{
    array_each (step, steps) {
        progress_step("%s", step->activity);
        step->run(trace);
    }
    progress_end();
}
