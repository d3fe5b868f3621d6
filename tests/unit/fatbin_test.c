/* The header readers that the preload shares with the analyzer. */
#include "base/list.h"
#include "knowledge/image.h"
#include "preload/fatbin.h"
#include "tests/support/guard.h"
#include "tests/unit/unit.h"

struct padded_entry {
    struct fatbin_entry_header header;
    char payload[8];
};

static const struct container {
    struct fatbin_header header;
    struct padded_entry entries[3];
} container = {
    {FATBIN_MAGIC, FATBIN_VERSION, 16, sizeof container.entries},
    {{{.kind = 2, .header_size = 64, .stored_size = 8, .sm = 90, .flags = 0x102011}, "cubin"},
     {{.kind = 16, .header_size = 64, .stored_size = 8, .sm = 100}, "other"},
     {{.kind = 1,
       .header_size = 64,
       .stored_size = 8,
       .isa_major = 8,
       .isa_minor = 7,
       .sm = 120,
       .flags = 0x208011},
      "ptx"}},
};

static const struct cubin {
    Elf64_Ehdr header;
    unsigned char attributes[8];
    Elf64_Shdr compat;
} cubin = {
    {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, 1, 0x41, 8},
     .e_machine = EM_CUDA,
     .e_flags = 0x06005a04,
     .e_shoff = offsetof(struct cubin, compat),
     .e_shnum = 1},
    {2, 2, 1, 0, 2, 9, 1, 0},
    {.sh_type = 0x70000086, .sh_offset = offsetof(struct cubin, attributes), .sh_size = 8},
};

static size_t count_entries(const void *data, size_t size, bool *is_damaged)
{
    struct fatbin_walk walk = {.is_damaged = true};
    size_t count = 0;
    if (fatbin_open(guarded_copy(data, size), size, &walk))
        for (struct fatbin_entry entry; fatbin_next(&walk, &entry);)
            count++;
    *is_damaged = walk.is_damaged;
    return count;
}

TEST(entries_come_with_their_image_and_payload)
{
    struct fatbin_walk walk = {0};
    struct fatbin_entry entry = {0};
    assert_true(fatbin_open(&container, sizeof container, &walk));
    assert_true(fatbin_next(&walk, &entry));
    assert_string_equal(gpu_image_name(entry.image), "sm_90a");
    assert_int_equal(entry.compression, FATBIN_LZ4);
    assert_true(fatbin_next(&walk, &entry));
    assert_int_equal(entry.image.kind, GPU_IMAGE_OTHER);
    assert_true(fatbin_next(&walk, &entry));
    assert_string_equal(gpu_image_name(entry.image), "compute_120f");
    assert_int_equal(entry.image.isa_major * 10 + entry.image.isa_minor, 87);
    assert_int_equal(entry.compression, FATBIN_ZSTD);
    assert_string_equal((const char *)entry.payload, "ptx");
    assert_false(fatbin_next(&walk, &entry));
    assert_false(walk.is_damaged);
}

TEST(a_container_cut_anywhere_gives_its_whole_entries)
{
    for (size_t size = 0; size < sizeof container; size++) {
        bool is_damaged;
        size_t held = size < sizeof container.header ? 0 : size - sizeof container.header;
        assert_int_equal(count_entries(&container, size, &is_damaged),
                         held / sizeof container.entries[0]);
        assert_true(is_damaged);
    }
}

TEST(impossible_sizes_end_the_walk)
{
    static const struct {
        uint32_t header_size;
        uint64_t stored_size;
    } cases[] = {{0, 0},  {63, 9}, {UINT32_MAX, 8}, {64, UINT64_MAX}, {64, UINT64_MAX - 63},
                 {64, 81}};
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        struct container corrupt = container;
        corrupt.entries[1].header.header_size = cases[i].header_size;
        corrupt.entries[1].header.stored_size = cases[i].stored_size;
        bool is_damaged;
        assert_int_equal(count_entries(&corrupt, sizeof corrupt, &is_damaged), 1);
        assert_true(is_damaged);
    }
}

TEST(a_cubin_cut_anywhere_is_read_within_its_bytes)
{
    struct gpu_image image = {0};
    for (size_t size = 0; size <= sizeof cubin; size++)
        assert_int_equal(cubin_describe(guarded_copy(&cubin, size), size, &image),
                         size >= sizeof cubin.header);
    assert_string_equal(gpu_image_name(image), "sm_90a");
    assert_int_equal(cubin_declared_size(&cubin, sizeof cubin), sizeof cubin);
}

TEST(a_cubin_cannot_point_outside_itself)
{
    static const uint64_t distances[] = {sizeof cubin - 1, sizeof cubin, INT64_MAX, UINT64_MAX};
    for (size_t i = 0; i < ARRAY_COUNT(distances); i++) {
        struct cubin corrupt[] = {cubin, cubin, cubin};
        corrupt[0].header.e_shoff = distances[i];
        corrupt[1].compat.sh_offset = distances[i];
        corrupt[2].compat.sh_size = distances[i];
        for (size_t field = 0; field < 3; field++) {
            struct gpu_image image = {0};
            cubin_describe(guarded_copy(&corrupt[field], sizeof cubin), sizeof cubin, &image);
            assert_string_equal(gpu_image_name(image), "sm_90");
        }
    }
}

TEST(ptx_cut_anywhere_is_read_within_its_bytes)
{
    const char text[] =
        "\xEF\xBB\xBF// .version 1.0\r\n/* x */ .version\t8.4\r\n.target sm_90a, debug";
    struct gpu_image image = {0};
    size_t shortest = (size_t)(strstr(text, "90a") - text) + 1;
    for (size_t size = 0; size < sizeof text; size++)
        assert_int_equal(ptx_describe(guarded_copy(text, size), size, &image), size >= shortest);
    assert_string_equal(gpu_image_name(image), "compute_90a");
    assert_int_equal(image.isa_major * 10 + image.isa_minor, 84);
}

TEST(ptx_of_unknown_size_ends_at_its_nul)
{
    static const char *const texts[] = {"", "// open", "/* open", ".version 8",
                                        ".version 8.0 .target"};
    struct gpu_image image;
    for (size_t i = 0; i < ARRAY_COUNT(texts); i++)
        assert_false(ptx_describe(guarded_copy(texts[i], strlen(texts[i]) + 1), SIZE_MAX, &image));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_come_with_their_image_and_payload),
        cmocka_unit_test(a_container_cut_anywhere_gives_its_whole_entries),
        cmocka_unit_test(impossible_sizes_end_the_walk),
        cmocka_unit_test(a_cubin_cut_anywhere_is_read_within_its_bytes),
        cmocka_unit_test(a_cubin_cannot_point_outside_itself),
        cmocka_unit_test(ptx_cut_anywhere_is_read_within_its_bytes),
        cmocka_unit_test(ptx_of_unknown_size_ends_at_its_nul),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
