/* The rules about Python packages: torch, what is built on it, and other frameworks. */
#pragma once

#include "rules/rule.h"

rule_function rule_extension_failed;
rule_function rule_extension_misfit;
rule_function rule_extension_not_loaded;
rule_function rule_extension_without_cuda;
rule_function rule_foreign_libtorch;
rule_function rule_cpu_only_framework;
rule_function rule_toolkit_mismatch;

/* These two look for a deeper cause of what the others found, so they run after them. */
rule_function rule_package_shadowed;
rule_function rule_wrong_interpreter;
