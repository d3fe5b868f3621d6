#include "fix/fix.h"
#include "knowledge/torch_releases.h"
#include "tests/unit/unit.h"

TEST(ranges_meet_only_where_a_version_is_in_both)
{
    static const struct {
        const char *left, *right;
        bool meet;
    } cases[] = {
        {"<2", ">=1.21", true},        {"<2", ">=2", false},
        {"<=2", ">=2", true},          {"==2.3.*", ">2.3.0", true},
        {"==2.3.*", "==2.4.0", false}, {">1.5", "<1.5.1", true},
        {"~=2.5.0", ">=2.6", false},   {"<2", "<1", true},
        {"==2.5.1", "!=2.5.1", false}, {"", "==1.0", true},
    };
    array_each (row, cases)
        if (ranges_meet(row->left, row->right) != row->meet ||
            ranges_meet(row->right, row->left) != row->meet)
            fail_msg("%s and %s", row->left, row->right);
}

TEST(the_way_into_a_range)
{
    assert_true(range_is_above("==2.6.0", "2.5.1+cu124"));
    assert_true(range_is_above(">2.5.1", "2.5.1"));
    assert_false(range_is_above(">=1.21,<2", "2.2.6"));
}

TEST(going_back_has_a_floor)
{
    assert_string_equal(range_beyond("0.5.0.post1", true), ">0.5.0.post1");
    assert_string_equal(range_beyond("0.12.1", false), ">=0.9,<0.12.1");
    assert_string_equal(range_beyond("0.0.32+cu128", false), ">=0.0.24,<0.0.32");
    assert_string_equal(range_beyond("3.0.0", false), ">=2,<3.0.0");
}

TEST(companions_follow_torch)
{
    assert_string_equal(torch_companion("torchvision", "1.13.1"), "0.14.1");
    assert_string_equal(torch_companion("torchvision", "2.0.0+cu117"), "0.15.1");
    assert_string_equal(torch_companion("torchvision", "2.10.0"), "0.25.0");
    assert_string_equal(torch_companion("torchvision", "2.16.0"), "0.29.*");
    assert_string_equal(torch_companion("torchaudio", "1.13.1"), "0.13.1");
    assert_string_equal(torch_companion("torchaudio", "2.13.0"), "2.11.*");
    assert_null(torch_companion("xformers", "2.5.1"));
    assert_null(torch_companion("torchvision", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_meet_only_where_a_version_is_in_both),
        cmocka_unit_test(the_way_into_a_range),
        cmocka_unit_test(going_back_has_a_floor),
        cmocka_unit_test(companions_follow_torch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
