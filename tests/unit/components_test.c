#include "base/text.h"
#include "knowledge/components.h"
#include "tests/unit/unit.h"

#define assert_text(actual, expected) \
    assert_string_equal(text_or(actual, "(none)"), text_or(expected, "(none)"))

TEST(a_name_gives_its_component_and_family)
{
    static const char *const cases[][3] = {
        {"/usr/lib/libcudart.so.11.0", "cudart", "cudart"},
        {"libcublasLt.so.12", "cublasLt", "cublas"},
        {"libcudnn_engines_tensor_ir.so.9.29", "cudnn_engines_tensor_ir", "cudnn"},
        {"libnvrtc-builtins.alt.so.13.0", "nvrtc-builtins.alt", "nvrtc"},
        {"libcusparseLt.so.0", "cusparseLt", "cusparseLt"},
        {"libcuda.so", "cuda", "cuda"},
        {"libnvidia-ptxjitcompiler.so.1", "nvidia-ptxjitcompiler", "cuda"},
        {"libcudart.faf08d9a.so.13", "cudart", "cudart"},
        {"libcudart-d0da41ae-9335f6a2.so.11.0", "cudart", "cudart"},
        {"libnccl-net.so"},
        {"libcurl.so.4"},
        {"libcudart_static.a"},
        {"libcudart.something"},
        {"cudart.so"},
        {"/libcudart.so.12/libother.so"},
        {""},
        {NULL},
    };
    array_each (row, cases) {
        assert_text(library_component((*row)[0]), (*row)[1]);
        assert_text(component_family((*row)[1]), (*row)[2]);
    }
}

TEST(only_a_hash_makes_a_private_copy)
{
    assert_true(library_is_private_copy("torchvision.libs/libnvjpeg.36e11081.so.13"));
    assert_true(library_is_private_copy("libnvrtc-672ee683.so.11.2"));
    assert_false(library_is_private_copy("libnvrtc-builtins.so.11.8"));
    assert_false(library_is_private_copy("/cache-672ee683/libnvrtc.so.11.2"));
    assert_false(library_is_private_copy(NULL));
}

TEST(a_soname_is_not_always_the_cuda_major)
{
    assert_int_equal(library_cuda_major("libcudart.so.11.0"), 11);
    assert_int_equal(library_cuda_major("libcublasLt.so.14"), 14);
    assert_int_equal(library_cuda_major("libcufft.so.11"), 12);
    assert_int_equal(library_cuda_major("libcusparse.so.12"), 0);
    assert_int_equal(library_cuda_major("libcudnn.so.9"), 0);
    assert_int_equal(library_cuda_major("libcudart.so"), 0);
    assert_true(library_suits_cuda("libcusparse.so.12", 13));
    assert_true(library_suits_cuda("libcudnn.so.9", 11));
    assert_false(library_suits_cuda("libcusolver.so.11", 13));
}

TEST(packages_are_named_by_cuda_major)
{
    assert_text(component_wheel("cublasLt", 12), "nvidia-cublas-cu12");
    assert_text(component_wheel("cudart", 13), "nvidia-cuda-runtime");
    assert_text(component_wheel("cudnn_ops", 13), "nvidia-cudnn-cu13");
    assert_null(component_wheel("cudart", 10));
    assert_null(component_wheel("cuda", 12));
    assert_text(component_conda_package("cublas", 11), "cudatoolkit");
    assert_text(component_conda_package("cublas", 12), "libcublas");
    assert_text(component_conda_package("cudnn", 11), "cudnn");
}

TEST(a_bundle_is_not_a_components_own_package)
{
    assert_true(component_is_packaged_as("cudart", "nvidia_cuda_runtime_cu12"));
    assert_true(component_is_packaged_as("cudart", "cuda-cudart_linux-64"));
    assert_true(component_is_packaged_as("cudart", "cuda-cudart-12-4"));
    assert_true(component_is_packaged_as("cudart", "libcudart11.0"));
    assert_true(component_is_packaged_as("cudnn_ops", "libcudnn9-cuda-12"));
    assert_false(component_is_packaged_as("cudart", "cudatoolkit"));
    assert_false(component_is_packaged_as("cudnn", "nvidia-cudnn-frontend"));
    assert_false(component_is_packaged_as("cusparse", "nvidia-cusparselt-cu12"));
    assert_false(component_is_packaged_as("nccl", "torch"));
}

TEST(patterns_match_whole_texts)
{
    assert_true(text_matches_any("abc", "x abc"));
    assert_true(text_matches_any("abc", "ab a[a-c]? x"));
    assert_true(text_matches_any("a*c", "a*c"));
    assert_false(text_matches_any("abc", "ab abcd bc"));
    assert_false(text_matches_any(NULL, "*"));
    assert_false(text_matches_any("abc", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_gives_its_component_and_family),
        cmocka_unit_test(only_a_hash_makes_a_private_copy),
        cmocka_unit_test(a_soname_is_not_always_the_cuda_major),
        cmocka_unit_test(packages_are_named_by_cuda_major),
        cmocka_unit_test(a_bundle_is_not_a_components_own_package),
        cmocka_unit_test(patterns_match_whole_texts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
