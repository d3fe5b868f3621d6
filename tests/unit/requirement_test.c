#include "formats/requirement.h"

#include "fix/releases.h"
#include "tests/unit/unit.h"

static const struct {
    const char *requirement;
    const char *version;
    bool allowed;
} cases[] = {
    {"torch", "2.5.1", true},
    {"torch (==2.5.1)", "2.5.1+cu124", true},
    {"torch (==2.5.0)", "2.5.1", false},
    {"torch==2.5.1+cpu", "2.5.1.post303", true},
    {"torch==2.5", "2.5.1", false},
    {"torch==2.1.*", "2.10.0", false},
    {"torch == 2.5.*", "2.5.1", true},
    {"torch[opt-einsum] >= 2.1, < 2.6", "2.5.1", true},
    {"torch>=2.1,<2.6", "2.6.0", false},
    {"torch>2.1,!=2.5.*", "2.5.1", false},
    {"torch<=2.5.1", "2.5.1", true},
    {"torch~=2.5.0", "2.5.1", true},
    {"torch~=2.5.0", "2.6.0", false},
    {"torch~=2.5", "2.6.0", true},
    {"torch==1.0; sys_platform == 'darwin'", "2.5.1", true},
    {"torch @ file:///wheels/torch-1.0.whl", "2.5.1", true},
    {"torch==2.5.1", NULL, true},
    {"pytorch >=2.5.1,<2.6.0a0", "2.5.1", true},
    {"pytorch >=2.5.1,<2.6.0a0", "2.6.0", false},
    {"pytorch 2.5.* cuda118*", "2.5.1", true},
    {"pytorch 2.5.* cuda118*", "2.7.1", false},
    {"pytorch * cpu*", "2.7.1", true},
    {"pytorch 2.4.*|2.5.*", "2.5.1", true},
    {"pytorch 2.5.1", "2.5.0", false},
};

TEST(ranges_are_read_as_pip_and_conda_write_them)
{
    array_each (row, cases)
        if (requirement_allows(row->requirement, row->version) != row->allowed)
            fail_msg("%s is wrong about %s", row->requirement, row->version);
}

TEST(names_are_normalized)
{
    assert_string_equal(requirement_name("Flash_Attn[dev]>=2"), "flash-attn");
    assert_string_equal(requirement_name("pytorch 2.5.* cpu*"), "pytorch");
}

TEST(companions_follow_torch)
{
    assert_string_equal(releases_companion("torchvision", "1.13.1"), "0.14.1");
    assert_string_equal(releases_companion("torchvision", "2.0.0+cu117"), "0.15.1");
    assert_string_equal(releases_companion("torchvision", "2.10.0"), "0.25.0");
    assert_string_equal(releases_companion("torchvision", "2.16.0"), "0.29.*");
    assert_string_equal(releases_companion("torchaudio", "1.13.1"), "0.13.1");
    assert_string_equal(releases_companion("torchaudio", "2.13.0"), "2.11.*");
    assert_null(releases_companion("xformers", "2.5.1"));
    assert_null(releases_companion("torchvision", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_are_read_as_pip_and_conda_write_them),
        cmocka_unit_test(names_are_normalized),
        cmocka_unit_test(companions_follow_torch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
