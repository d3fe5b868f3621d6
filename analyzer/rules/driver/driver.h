/* The rules about the driver and about GPU code. */
#pragma once

#include "rules/rule.h"

rule_function rule_driver_missing;
rule_function rule_driver_stub;
rule_function rule_driver_compat_misused;
rule_function rule_driver_kernel_mismatch;
rule_function rule_driver_too_old;
rule_function rule_no_device;
rule_function rule_driver_init_failed;

rule_function rule_no_kernel_image;
rule_function rule_ptx_too_new;
rule_function rule_jit_slow;
rule_function rule_jit_unavailable;
rule_function rule_compiler_unsuited;
