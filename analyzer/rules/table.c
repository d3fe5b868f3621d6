#include "rules/table.h"

#include "rules/driver/driver.h"
#include "rules/packages/python_rules.h"

/* The order matters only between findings with the same id and severity. */
// clang-format off
rule_function *const rule_table[] = {
    rule_library_damaged,
    rule_library_wrong_soname,
    rule_library_shadowed,
    rule_system_library_too_old,
    rule_library_overwritten,
    rule_library_mixed_versions,
    rule_library_too_old,
    rule_library_lookup_failed,
    rule_library_absent,
    rule_load_failed,
    rule_multiple_runtimes,
    rule_library_replaced,
    rule_extension_failed,
    rule_extension_misfit,
    rule_extension_not_loaded,
    rule_extension_without_cuda,
    rule_foreign_libtorch,
    rule_cpu_only_framework,
    rule_toolkit_mismatch,
    /* These look for a deeper cause of what the rules above found. */
    rule_package_shadowed,
    rule_wrong_interpreter,
    rule_driver_missing,
    rule_driver_stub,
    rule_driver_compat_misused,
    rule_driver_kernel_mismatch,
    rule_driver_too_old,
    rule_no_device,
    rule_driver_init_failed,
    rule_no_kernel_image,
    rule_ptx_too_new,
    rule_jit_slow,
    rule_jit_unavailable,
    rule_compiler_unsuited,
    NULL,
};
// clang-format on
