#include <glob.h>
#include <stdlib.h>

#include "base/pool.h"
#include "base/text.h"
#include "os/disk.h"
#include "rules/rule.h"
#include "trace/format.h"
#include "unit.h"

enum {
    SHUFFLES = 5,
    SEED = 10,
};

static const char *all_that_is_said(finding_list findings)
{
    string_list lines = {0};
    list_each (finding, &findings)
        list_push(&lines, text_format("%s %d %s\n%s\n%s\n%s\n%s\n%s", finding->id,
                                      finding->severity, finding->title, text_or(finding->saw, ""),
                                      text_join(&finding->because, "\n"), text_or(finding->how, ""),
                                      text_or(finding_fix_text(finding), ""),
                                      text_join(&finding->evidence, "\n")));
    return text_join(&lines, "\n");
}

static rule_function **shuffled_table(unsigned *seed)
{
    size_t count = 0;
    while (rule_table[count])
        count++;
    rule_function **rules = pool_alloc_array(count + 1, sizeof *rules);
    for (size_t next = 0; next < count; next++) {
        size_t place = (size_t)rand_r(seed) % (next + 1);
        rules[next] = rules[place];
        rules[place] = rule_table[next];
    }
    return rules;
}

TEST(the_order_of_the_rules_changes_no_finding)
{
    glob_t paths;
    unsigned seed = SEED;
    assert_int_equal(glob("tests/fixtures/lab/*.trace", 0, NULL, &paths), 0);
    for (char **path = paths.gl_pathv; *path; path++) {
        struct pool *pool = pool_create(), *outer = pool_use(pool);
        size_t size = 0;
        const char *data = disk_read(*path, &size), *problem = NULL;
        const struct trace *trace = trace_decode(data, size, &problem);
        assert_non_null(trace);
        const char *expected = all_that_is_said(rules_diagnose(trace));
        for (int shuffle = 0; shuffle < SHUFFLES; shuffle++)
            assert_string_equal(all_that_is_said(rules_apply(trace, shuffled_table(&seed))),
                                expected);
        pool_use(outer);
        pool_destroy(pool);
    }
    globfree(&paths);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_of_the_rules_changes_no_finding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
