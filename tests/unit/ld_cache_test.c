#include "formats/ld_cache.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "os/disk.h"
#include "tests/unit/unit.h"

enum {
    CUT_STEP = 97
};

TEST(the_system_cache_lists_libc)
{
    if (!disk_is_file(LD_CACHE_PATH))
        skip();
    ld_cache_entry_list entries = ld_cache_read(LD_CACHE_PATH);
    list_each (entry, &entries)
        if (text_equal(entry->name, "libc.so.6") && disk_is_file(entry->path))
            return;
    fail();
}

TEST(a_cut_cache_gives_only_whole_entries)
{
    size_t size = 0;
    const char *cache = disk_read(LD_CACHE_PATH, &size);
    for (size_t length = 1; length < size; length += CUT_STEP) {
        char *cut = memcpy(malloc(length), cache, length);
        ld_cache_entry_list entries = ld_cache_parse(cut, length);
        list_each (entry, &entries) {
            assert_true(entry->name + strlen(entry->name) < cut + length);
            assert_true(entry->path + strlen(entry->path) < cut + length);
        }
        free(cut);
    }
}

TEST(a_count_beyond_the_file_gives_nothing)
{
    static const char old_format[] = "ld.so-1.7.0\0\xff\xff\xff\xff";
    static const char new_format[64] = "glibc-ld.so.cache1.1\xff\xff\xff\xff";
    assert_int_equal(ld_cache_parse(old_format, sizeof old_format).count, 0);
    assert_int_equal(ld_cache_parse(new_format, sizeof new_format).count, 0);
    assert_int_equal(ld_cache_parse("not a cache", 11).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_system_cache_lists_libc),
        cmocka_unit_test(a_cut_cache_gives_only_whole_entries),
        cmocka_unit_test(a_count_beyond_the_file_gives_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
