#include <string.h>

#include "base/escape.h"
#include "base/map.h"
#include "base/path.h"
#include "base/query.h"
#include "base/text.h"
#include "base/version.h"
#include "os/subprocess.h"
#include "tests/unit/unit.h"

TEST(list_each_honours_break_and_continue)
{
    string_list words = text_words("a skip b stop c", " "), seen = {0};
    list_each (word, &words) {
        if (text_equal(word, "skip"))
            continue;
        if (text_equal(word, "stop"))
            break;
        list_push(&seen, word);
    }
    assert_string_equal(text_join(&seen, ","), "a,b");
}

static int compare_first_letters(const void *left, const void *right)
{
    return *(const char *)left - *(const char *)right;
}

TEST(queries_find_the_first_the_last_and_the_best)
{
    string_list words = text_words("a bb cc d", " ");
    assert_string_equal(first_of(word, words, strlen(word) == 2), "bb");
    assert_string_equal(last_of(word, words, strlen(word) == 2), "cc");
    assert_string_equal(best_of(word, words, (long)strlen(word)), "bb");
    assert_string_equal(first_of(word, words, word_index > 2), "d");
    assert_null(first_of(word, words, strlen(word) == 3));
    assert_null(best_of(word, words, -(long)strlen(word)));
}

TEST(queries_collect_and_count)
{
    string_list words = text_words("a bb cc d", " ");
    string_list brief = those_of(word, words, strlen(word) == 1);
    string_list lengths =
        texts_of(word, words, *word == 'a' ? NULL : text_format("%zu", strlen(word)));
    assert_string_equal(text_join(&brief, ","), "a,d");
    assert_string_equal(text_join(&lengths, ","), "2,1");
    assert_int_equal(count_of(word, words, strlen(word) == 2), 2);
}

TEST(a_query_reads_its_list_once_and_stops_at_its_answer)
{
    int lists = 0, tests = 0;
    assert_true(any_of(word, (lists++, text_words("a b c", " ")), (tests++, *word == 'b')));
    assert_int_equal(lists, 1);
    assert_int_equal(tests, 2);
    assert_false(any_of(word, text_words("", " "), word));
}

TEST(sorting_keeps_the_order_of_equals)
{
    string_list words = text_words("b2 a3 b1 a1 a2", " ");
    list_sort(&words, compare_first_letters);
    assert_string_equal(text_join(&words, " "), "a3 a1 a2 b2 b1");
}

TEST(map_tells_an_absent_key_from_a_null_value)
{
    struct map map = {0};
    for (int index = 0; index < 1000; index++)
        assert_true(map_add(&map, text_format("%d", index)));
    map_put(&map, "none", NULL);
    assert_false(map_add(&map, "999"));
    assert_true(map_has(&map, "none"));
    assert_false(map_has(&map, "1000"));
    assert_null(map_get(&map, NULL));
}

TEST(lines_survive_windows_editors)
{
    string_list lines = text_lines(BYTE_ORDER_MARK "one\r\ntwo\r\n\r\n");
    assert_string_equal(text_join(&lines, "|"), "one|two");
}

TEST(only_a_near_word_is_suggested)
{
    string_list commands = text_words("report why check", " ");
    assert_string_equal(text_nearest("reprot", &commands), "report");
    assert_string_equal(text_nearest("wyh", &commands), "why");
    assert_null(text_nearest("python", &commands));
}

TEST(terminal_text_has_no_controls)
{
    assert_string_equal(escape_for_terminal("a\033[2J\n\xC2\x9B\xFF é"),
                        "a\\x1b[2J\\x0a\\xc2\\x9b\\xff é");
    assert_false(utf8_is_valid("\xC0\xAF"));
    assert_false(utf8_is_valid("\xED\xA0\x80"));
    assert_false(utf8_is_valid("\xE2\x82"));
}

TEST(a_quoted_word_comes_back_from_the_shell)
{
    static const char *const words[] = {"", "a b", "it's", "$(id)`id`", "~", "\\'\n\033a", "\xFF"};
    array_each (word, words) {
        const char *script = text_format("printf %%s %s", escape_for_shell(*word));
        const char *command[] = {"bash", "-c", script, NULL};
        assert_string_equal(subprocess_output(command, 600000, NULL), *word);
    }
    assert_string_equal(escape_for_shell("/envs/a/bin/python3.10"), "/envs/a/bin/python3.10");
}

TEST(a_tool_that_hangs_gives_no_answer)
{
    assert_null(subprocess_output((const char *[]){"sleep", "600", NULL}, 50, NULL));
}

TEST(paths_compare_by_whole_components)
{
    assert_string_equal(path_relative("/env/lib/a.so", "/env/"), "lib/a.so");
    assert_true(path_is_inside("/env", "/"));
    assert_false(path_is_inside("/env2/lib", "/env"));
    assert_string_equal(path_normalize("/a//b/./../../../c/"), "/c");
    assert_string_equal(path_normalize("../a/.."), "..");
}

TEST(versions_compare_by_number)
{
    assert_true(version_compare("9.10", "9.9.1") > 0);
    assert_int_equal(version_compare("2.5", "2.5.0+cu118"), 0);
    assert_true(version_has_prefix("12.4.127", "12.4"));
    assert_false(version_has_prefix("12.10", "12.1"));
    assert_false(version_has_prefix(NULL, "12"));
    assert_string_equal(version_truncate("11.8.89", 2), "11.8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(list_each_honours_break_and_continue),
        cmocka_unit_test(queries_find_the_first_the_last_and_the_best),
        cmocka_unit_test(queries_collect_and_count),
        cmocka_unit_test(a_query_reads_its_list_once_and_stops_at_its_answer),
        cmocka_unit_test(sorting_keeps_the_order_of_equals),
        cmocka_unit_test(map_tells_an_absent_key_from_a_null_value),
        cmocka_unit_test(lines_survive_windows_editors),
        cmocka_unit_test(only_a_near_word_is_suggested),
        cmocka_unit_test(terminal_text_has_no_controls),
        cmocka_unit_test(a_quoted_word_comes_back_from_the_shell),
        cmocka_unit_test(a_tool_that_hangs_gives_no_answer),
        cmocka_unit_test(paths_compare_by_whole_components),
        cmocka_unit_test(versions_compare_by_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
