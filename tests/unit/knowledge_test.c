#include "base/text.h"
#include "knowledge/drivers.h"
#include "knowledge/frameworks.h"
#include "knowledge/gpu_names.h"
#include "knowledge/targets.h"
#include "knowledge/torch_releases.h"
#include "tests/unit/unit.h"

#define assert_text(actual, expected) \
    assert_string_equal(text_or(actual, "(none)"), text_or(expected, "(none)"))

static const char *meanings_of(const char *name)
{
    gpu_model_list models = gpu_models_named(name);
    string_list meanings = {0};
    list_each (model, &models)
        list_push(&meanings, text_format("%s %u", model->name, model->sm));
    return text_join(&meanings, ", ");
}

TEST(gpus_are_known_by_whole_words)
{
    static const char *const cases[][2] = {
        {"a10", "A10 86"},
        {"NVIDIA A100-SXM4-80GB", "A100 80"},
        {"a100_1g.5gb", "A100 80"},
        {"A1000", "RTX A1000 86"},
        {"NVIDIA H100 80GB HBM3", "H100 90"},
        {"Tesla V100S-PCIE-32GB", "V100S 70"},
        {"nvidia_geforce_rtx_3090", "RTX 3090 86"},
        {"rtx2080ti", "RTX 2080 75"},
        {"4090", "RTX 4090 89"},
        {"rtxa6000", "RTX A6000 86"},
        {"Quadro RTX 6000", "Quadro RTX 6000 75"},
        {"RTX 8000", "Quadro RTX 8000 75"},
        {"NVIDIA RTX 6000 Ada Generation", "RTX 6000 Ada 89"},
        {"NVIDIA RTX PRO 6000 Blackwell Server Edition", "RTX PRO 6000 120"},
        {"TITAN X (Pascal)", "TITAN X Pascal 61"},
        {"Jetson Orin Nano", "Jetson Orin Nano 87"},
        {"RTX 6000", "Quadro RTX 6000 75, RTX A6000 86, RTX 6000 Ada 89, RTX PRO 6000 120"},
        {"A100 H100", "A100 80, H100 90"},
        {"A10O", ""},
        {"nvidia", ""},
        {"", ""},
    };
    array_each (row, cases)
        assert_text(meanings_of((*row)[0]), (*row)[1]);
}

TEST(a_slip_gets_the_nearest_names)
{
    string_list near = gpu_names_near("RTX 4009");
    assert_true(strings_contain(&near, "RTX 4090"));
    near = gpu_names_near("h1000");
    assert_true(strings_contain(&near, "H100"));
    assert_int_equal(gpu_names_near("toaster").count, 0);
}

TEST(nothing_is_known_past_the_end_of_a_table)
{
    assert_null(driver_highest_cuda("700.10"));
    assert_null(driver_branch_for_cuda("14.0"));
    assert_null(driver_floor_for_major(14));
    assert_null(target_first_cuda((struct gpu_image){.sm = 130}));
    assert_null(torch_release_of("2.40.0"));
    assert_null(torch_pypi_cuda("3.0.0", "x86_64"));
    assert_null(torch_companion("torchvision", "2.40.0"));
    assert_null(torch_build_of(&(struct torch_host){0}, "2.40.0").version);
}

TEST(a_driver_gives_its_cuda)
{
    assert_text(driver_highest_cuda("535.104.05"), "12.2");
    assert_text(driver_highest_cuda("430"), "10.1");
    assert_text(driver_branch_for_cuda("12.8"), "570");
    assert_int_equal(driver_cuda_major("525"), 12);
    assert_int_equal(driver_cuda_major("525.53"), 11);
    assert_int_equal(driver_cuda_major(NULL), 0);
}

TEST(a_build_is_offered_only_where_one_was_released)
{
    struct torch_host volta = {0};
    list_push(&volta.archs, "sm_70");
    assert_text(torch_build_of(&volta, "2.14.1").cuda, "12.6");
    assert_null(torch_build_of(&volta, "2.15.0").version);
    assert_text(torch_build_near(&volta, "2.15.0").version, "2.14.1");
    assert_text(target_first_cuda((struct gpu_image){.sm = 107}), "13.4");
    assert_text(torch_companion("torchvision", "1.10.0"), "0.11.1");
}

TEST(a_package_gives_its_framework)
{
    assert_text(framework_kind_of_package("jax_cuda12_plugin")->name, "jax");
    assert_null(framework_kind_of_package("torchvision"));
    assert_true(framework_kind_refuses(framework_kind_named("torch"),
                                       "Torch not compiled with CUDA enabled"));
    assert_false(framework_kind_refuses(framework_kind_named("cupy"), "not compiled with CUDA"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gpus_are_known_by_whole_words),
        cmocka_unit_test(a_slip_gets_the_nearest_names),
        cmocka_unit_test(nothing_is_known_past_the_end_of_a_table),
        cmocka_unit_test(a_driver_gives_its_cuda),
        cmocka_unit_test(a_build_is_offered_only_where_one_was_released),
        cmocka_unit_test(a_package_gives_its_framework),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
