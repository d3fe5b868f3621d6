#include <string.h>

#include "base/pool.h"
#include "fold/fold.h"
#include "preload/record.h"
#include "unit.h"

struct records {
    unsigned char bytes[4096];
    size_t size;
    uint32_t pid;
};

/* `strings` is a literal with a NUL between each two. */
#define ADD(records, type, body, strings) \
    add(records, type, &(body), sizeof(body), strings, sizeof(strings))

static void add(struct records *records, unsigned type, const void *body, size_t body_size,
                const char *strings, size_t strings_size)
{
    struct record_header header = {.magic = RECORD_MAGIC,
                                   .size = (uint32_t)(sizeof header + body_size + strings_size),
                                   .type = (uint16_t)type,
                                   .body_size = (uint16_t)body_size,
                                   .pid = records->pid,
                                   .thread = records->pid,
                                   .image = 1};
    unsigned char *start = records->bytes + records->size;
    memcpy(start, &header, sizeof header);
    memcpy(start + sizeof header, body, body_size);
    memcpy(start + sizeof header + body_size, strings, strings_size);
    header.checksum = record_checksum(start, header.size);
    memcpy(start, &header, sizeof header);
    records->size += header.size;
}

static void add_dlopen(struct records *records)
{
    struct record_attempt attempt = {0};
    struct record_load load = {.identity.inode = 5};
    ADD(records, RECORD_ATTEMPT, attempt, "libx.so\0/bin/program");
    ADD(records, RECORD_LOAD, load, "/lib/libx.so.1\0/lib/libx.so");
}

static struct records one_process(void)
{
    struct records records = {.pid = 10};
    struct record_process process = {.ppid = 9};
    ADD(&records, RECORD_PROCESS, process, "/bin/program\0/\0program");
    return records;
}

static struct trace fold(const void *bytes, size_t size)
{
    struct trace trace = {0};
    capture_fold_records(&trace, bytes, size);
    return trace;
}

TEST(a_record_torn_anywhere_costs_only_itself)
{
    struct record_attempt attempt = {0};
    for (size_t kept = 1; kept < sizeof(struct record_header) + sizeof attempt + 8; kept++) {
        struct records records = one_process();
        size_t before = records.size;
        ADD(&records, RECORD_ATTEMPT, attempt, "libtorn.so");
        records.size = before + kept;
        add_dlopen(&records);
        struct trace trace = fold(records.bytes, records.size);
        assert_int_equal(trace.gaps.count, 1);
        assert_int_equal(trace.loads.count, 1);
        assert_string_equal(trace.loads.items[0]->path, "/lib/libx.so.1");
    }
}

TEST(any_changed_byte_is_noticed)
{
    struct records records = one_process();
    add_dlopen(&records);
    assert_int_equal(fold(records.bytes, records.size).gaps.count, 0);
    for (size_t index = 0; index < records.size; index++) {
        records.bytes[index] ^= 0x10;
        assert_int_equal(fold(records.bytes, records.size).gaps.count, 1);
        records.bytes[index] ^= 0x10;
    }
}

TEST(another_builds_records_are_read_as_far_as_they_go)
{
    struct records records = one_process();
    uint64_t longer[16] = {0};
    uint8_t shorter = 0;
    ADD(&records, RECORD_PYTHON - 1, longer, "unknown");
    ADD(&records, RECORD_ATTEMPT, longer, "libx.so\0/bin/program\0\0\0more");
    ADD(&records, RECORD_LOAD, shorter, "/lib/libx.so");
    struct trace trace = fold(records.bytes, records.size);
    assert_int_equal(trace.gaps.count, 0);
    assert_string_equal(trace.loads.items[0]->requested_by, "/bin/program");
    assert_false(trace.loads.items[0]->failed);
}

TEST(a_pid_that_comes_round_again_is_a_new_process)
{
    struct records records = one_process();
    struct record_fork fork = {.ppid = 10, .ancestor = 10};
    records.pid = 11;
    for (int round = 0; round < 2; round++) {
        ADD(&records, RECORD_FORK, fork, "");
        add_dlopen(&records);
    }
    struct trace trace = fold(records.bytes, records.size);
    assert_int_equal(trace.processes.count, 3);
    assert_int_equal(trace.loads.items[1]->process, 3);
    assert_string_equal(trace.processes.items[2]->executable, "/bin/program");
}

TEST(a_thread_may_write_before_its_process_is_announced)
{
    struct records records = one_process();
    struct record_fork fork = {.ppid = 10, .ancestor = 10};
    records.pid = 11;
    add_dlopen(&records);
    ADD(&records, RECORD_FORK, fork, "");
    struct trace trace = fold(records.bytes, records.size);
    assert_int_equal(trace.processes.count, 2);
    assert_int_equal(trace.processes.items[1]->parent, 1);
}

TEST(sound_records_in_any_order_give_a_sound_model)
{
    uint32_t state_of_random = 1;
    for (int round = 0; round < 3000; round++) {
        struct records records = {0};
        while (records.size < 3000) {
            uint32_t random = state_of_random = record_hash(state_of_random, "x", 1);
            uint32_t body[10] = {10 + (random >> 8 & 1), 10 + (random >> 9 & 1),
                                 random >> 10 & 1, [8] = random >> 11 & 31, [9] = random >> 16 & 1};
            records.pid = 10 + (random >> 17 & 1);
            unsigned type = random >> 18 & 7 ? (random >> 21) % 13 : RECORD_PYTHON + random % 3;
            add(&records, type, body, sizeof body, "a\0a\0\0a",
                (size_t[]){0, 2, 4, 7}[random >> 30]);
        }
        struct trace trace = fold(records.bytes, records.size);
        list_each (load, &trace.loads) {
            assert_non_null(load->name);
            assert_true(load->failed || load->path);
            assert_non_null(trace_process(&trace, load->process));
        }
    }
}

/* Checking each of these to its claimed end would take minutes. */
TEST(headers_that_all_claim_the_largest_size_are_given_up_on)
{
    struct record_header header = {.magic = RECORD_MAGIC, .size = RECORD_SIZE_MAX};
    size_t count = 1 << 19;
    struct record_header *headers = pool_alloc_array(count, sizeof header);
    for (size_t index = 0; index < count; index++)
        headers[index] = header;
    struct trace trace = fold(headers, count * sizeof header);
    assert_int_equal(trace.processes.count, 0);
    assert_int_equal(trace.gaps.count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_torn_anywhere_costs_only_itself),
        cmocka_unit_test(any_changed_byte_is_noticed),
        cmocka_unit_test(another_builds_records_are_read_as_far_as_they_go),
        cmocka_unit_test(a_pid_that_comes_round_again_is_a_new_process),
        cmocka_unit_test(a_thread_may_write_before_its_process_is_announced),
        cmocka_unit_test(sound_records_in_any_order_give_a_sound_model),
        cmocka_unit_test(headers_that_all_claim_the_largest_size_are_given_up_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
