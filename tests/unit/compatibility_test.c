#include "base/text.h"
#include "knowledge/compatibility.h"
#include "knowledge/image.h"
#include "tests/unit/unit.h"

/* `images` is a list of names, each with an optional "@ISA". Gives "verdict image". */
static const char *choose(const char *images, struct gpu_target target)
{
    struct gpu_image parsed[8];
    string_list words = text_words(images, " ");
    list_each (word, &words) {
        assert_true(gpu_image_parse(text_or(text_before(word, "@"), word), &parsed[word_index]));
        const char *isa = text_after(word, "@");
        parsed[word_index].isa_major = isa ? isa[0] - '0' : 0;
        parsed[word_index].isa_minor = isa ? isa[2] - '0' : 0;
    }
    struct gpu_choice choice = gpu_choose(parsed, words.count, &target);
    return text_trim(text_format("%s %s", gpu_verdict_name(choice.verdict),
                                 text_or(gpu_image_name(choice.image), "")));
}

static const struct {
    const char *images;
    unsigned sm;
    const char *driver;
    const char *choice;
} choices[] = {
    {"sm_80 sm_86 sm_90 compute_86", 89, NULL, "sass sm_86"},
    {"sm_86", 80, NULL, "none"},
    {"sm_89", 90, NULL, "none"},
    {"sm_90 sm_90a", 90, NULL, "sass sm_90a"},
    {"sm_100a compute_100a", 103, NULL, "none"},
    {"sm_100f", 103, NULL, "sass sm_100f"},
    {"compute_100f", 103, NULL, "jit compute_100f"},
    {"sm_100f compute_100f", 110, NULL, "none"},
    {"sm_120", 121, NULL, "sass sm_120"},
    {"sm_100", 101, NULL, "none"},
    {"sm_101a", 110, NULL, "sass sm_101a"},
    {"sm_70", 72, NULL, "none"},
    {"sm_80", 87, "12.6", "none"},
    {"sm_80", 87, "13.2", "sass sm_80"},
    {"sm_87", 89, NULL, "none"},
    {"compute_80", 87, "12.6", "jit compute_80"},
    {"compute_52 compute_89 compute_75 compute_100", 90, NULL, "jit compute_89"},
    {"lto_80", 80, NULL, "none"},
    {"compute_80@8.4", 90, "12.4", "jit compute_80"},
    {"compute_80@8.5", 90, "12.4", "ptx_too_new compute_80"},
    {"compute_80@8.6", 90, "12.6", "ptx_too_new compute_80"},
    {"compute_80@8.8", 90, "12.10", "jit compute_80"},
    {"compute_80@9.0 compute_75@8.0", 90, "12.4", "jit compute_75"},
    {"compute_80@9.0 compute_75@8.7", 90, "12.4", "ptx_too_new compute_75"},
    {"compute_90@9.0 sm_90", 90, "12.4", "sass sm_90"},
    {"sm_140 compute_120", 142, "15.0", "sass sm_140"},
    {"sm_120 compute_120@9.0", 140, "15.0", "jit compute_120"},
};

TEST(the_driver_takes_the_best_image_that_suits)
{
    array_each (row, choices) {
        const char *choice = choose(row->images, (struct gpu_target){row->sm, row->driver, false});
        if (!text_equal(choice, row->choice))
            fail_msg("%s on sm_%u: %s, not %s", row->images, row->sm, choice, row->choice);
    }
}

TEST(forced_jit_ignores_sass)
{
    struct gpu_target target = {.sm = 90, .force_jit = true};
    assert_string_equal(choose("sm_90 compute_80", target), "jit compute_80");
    assert_string_equal(choose("sm_90", target), "none");
}

TEST(each_isa_has_a_first_cuda)
{
    static const struct {
        unsigned major, minor;
        const char *cuda;
    } rows[] = {{6, 2, "9.2"},  {6, 5, "10.2"}, {7, 8, "11.8"}, {8, 5, "12.5"},
                {8, 6, "12.7"}, {8, 8, "12.9"}, {9, 2, "13.2"}, {10, 1, "14.1"}};
    array_each (row, rows)
        assert_string_equal(ptx_isa_cuda_version(row->major, row->minor), row->cuda);
    assert_null(ptx_isa_cuda_version(0, 0));
}

TEST(image_names_are_read_as_they_are_printed)
{
    static const char *const names[] = {"sm_35", "sm_90a", "compute_120f", "lto_80"};
    static const char *const others[] = {NULL, "", "sm_", "sm_90b", "90", "sm_123456", "compute"};
    struct gpu_image image;
    array_each (name, names) {
        assert_true(gpu_image_parse(*name, &image));
        assert_string_equal(gpu_image_name(image), *name);
    }
    array_each (name, others)
        assert_false(gpu_image_parse(*name, &image));
}

TEST(a_gpu_may_be_written_in_several_ways)
{
    static const char *const ways[] = {"sm_120", "sm120", "sm_120a", "120", "12.0"};
    static const char *const others[] = {NULL, "", "H100", "9", "9.", "9.10", "sm_9.0", "-90"};
    array_each (way, ways)
        assert_int_equal(gpu_arch_parse(*way), 120);
    array_each (way, others)
        assert_int_equal(gpu_arch_parse(*way), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_driver_takes_the_best_image_that_suits),
        cmocka_unit_test(forced_jit_ignores_sass),
        cmocka_unit_test(each_isa_has_a_first_cuda),
        cmocka_unit_test(image_names_are_read_as_they_are_printed),
        cmocka_unit_test(a_gpu_may_be_written_in_several_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
