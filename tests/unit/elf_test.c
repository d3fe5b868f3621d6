/* The ELF reader against the loader, on this program and its C library. */
#include <dlfcn.h>
#include <endian.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <gnu/libc-version.h>
#include <link.h>

#include "base/text.h"
#include "formats/elf/elf.h"
#include "os/disk.h"
#include "tests/support/guard.h"
#include "tests/unit/unit.h"

#define THIS_PROGRAM "/proc/self/exe"

static struct link_map *c_library(void)
{
    struct link_map *map = NULL;
    assert_int_equal(dlinfo(dlopen(LIBC_SO, RTLD_NOW), RTLD_DI_LINKMAP, &map), 0);
    return map;
}

TEST(a_program_names_its_loader_and_libraries)
{
    struct elf_file *file = elf_open(THIS_PROGRAM);
    elf_close(file);
    assert_int_equal(file->state, ELF_INTACT);
    assert_true(text_ends_with(file->interpreter, LD_SO));
    assert_true(strings_contain(&file->needed, LIBC_SO));
    assert_false(file->is_static || file->executable_stack);
}

TEST(symbols_are_where_the_loader_finds_them)
{
    const struct link_map *map = c_library();
    void *handle = dlopen(LIBC_SO, RTLD_NOW);
    struct elf_file *file = elf_open(map->l_name);
    assert_string_equal(file->soname, LIBC_SO);
    size_t compared = 0, hidden = 0;
    for (size_t i = 0; i < elf_symbol_count(file); i++) {
        struct elf_symbol symbol, found;
        if (!elf_symbol_at(file, i, &symbol) || !symbol.defined || symbol.type != STT_FUNC)
            continue;
        assert_true(elf_find_symbol(file, symbol.name, symbol.version, &found));
        assert_ptr_equal(map->l_addr + found.address, dlvsym(handle, symbol.name, symbol.version));
        if (!symbol.version_hidden) {
            assert_true(elf_find_symbol(file, symbol.name, NULL, &found));
            assert_ptr_equal(map->l_addr + found.address, dlsym(handle, symbol.name));
        }
        compared++;
        hidden += symbol.version_hidden;
    }
    assert_true(compared > 1000 && hidden > 0);
    assert_false(elf_find_symbol(file, "printf", "NO_SUCH_VERSION", NULL));
    assert_false(elf_find_symbol(file, "no_such_function", NULL, NULL));
    elf_close(file);
}

static struct elf_symbol imported_symbol(const struct elf_file *file, const char *name)
{
    struct elf_symbol symbol;
    for (size_t i = 0; i < elf_symbol_count(file); i++)
        if (elf_symbol_at(file, i, &symbol) && !symbol.defined && text_equal(symbol.name, name))
            return symbol;
    return (struct elf_symbol){0};
}

TEST(imports_are_read_without_section_headers)
{
    size_t size;
    Elf64_Ehdr *header = (Elf64_Ehdr *)disk_read(THIS_PROGRAM, &size);
    header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
    struct elf_file *file = elf_open_bytes(header, size), *library = elf_open(c_library()->l_name);
    assert_int_equal(elf_section_count(file), 0);
    struct elf_symbol symbol = imported_symbol(file, "mprotect");
    assert_true(text_equal(symbol.version_file, LIBC_SO));
    assert_false(elf_find_symbol(file, "mprotect", NULL, NULL));
    bool is_defined = false;
    list_each (version, elf_defined_versions(library))
        is_defined |= text_equal(version->name, symbol.version);
    assert_true(is_defined);
    elf_close(file);
    elf_close(library);
}

TEST(notes_and_addresses_lead_to_the_loaded_bytes)
{
    const struct link_map *map = c_library();
    struct elf_file *file = elf_open(map->l_name);
    struct elf_bytes note = elf_note(file, "GNU", NT_GNU_ABI_TAG);
    assert_int_equal(note.size, 16);
    assert_ptr_equal(note.data, elf_section_note(file, ".note.ABI-tag").data);
    assert_null(elf_note(file, "GN", NT_GNU_ABI_TAG).data);

    const char *loaded = gnu_get_libc_version();
    struct elf_bytes stored = elf_bytes_at(file, (uintptr_t)loaded - map->l_addr);
    assert_string_equal((const char *)stored.data, loaded);
    assert_null(elf_bytes_at(file, UINT64_MAX).data);
    elf_close(file);
}

TEST(a_file_cut_anywhere_is_truncated_and_read_within_its_bytes)
{
    const char *bytes = disk_read(THIS_PROGRAM, NULL);
    struct elf_file *whole = elf_open(THIS_PROGRAM);
    /* Every cut in the headers; then fewer, at sizes that leave the start aligned. */
    for (size_t size = SELFMAG; size < whole->expected_size;
         size += size < 1024 ? 1 : 8 + size / 512 * 8) {
        struct elf_file *file = elf_open_bytes(guarded_copy(bytes, size), size);
        assert_int_equal(file->state, ELF_TRUNCATED);
        assert_null(imported_symbol(file, "no_such_function").name);
        assert_null(elf_section(file, ".text").data);
        elf_close(file);
    }
    size_t size = whole->expected_size;
    struct elf_file *file = elf_open_bytes(guarded_copy(bytes, size), size);
    assert_int_equal(file->state, ELF_INTACT);
    elf_close(file);
    elf_close(whole);
}

TEST(other_files_say_what_they_are)
{
    const char no_class[sizeof(Elf64_Ehdr)] = ELFMAG;
    assert_int_equal(elf_open("/")->error, EISDIR);
    assert_int_equal(elf_open("/no/such/file")->state, ELF_UNREADABLE);
    assert_int_equal(elf_open_bytes("", 0)->state, ELF_EMPTY);
    assert_int_equal(elf_open_bytes("INPUT(libc.so.6)", 16)->state, ELF_NOT_ELF);
    assert_int_equal(elf_open_bytes(no_class, sizeof no_class)->state, ELF_CORRUPT);
}

TEST(another_machine_is_named_whatever_its_byte_order)
{
    const Elf32_Ehdr header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS32, ELFDATA2MSB, 1},
                               .e_machine = htobe16(EM_PPC)};
    struct elf_file *file = elf_open_bytes(guarded_copy(&header, sizeof header), sizeof header);
    assert_int_equal(file->bits, 32);
    assert_true(file->big_endian);
    assert_int_equal(file->machine, EM_PPC);
    elf_close(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_names_its_loader_and_libraries),
        cmocka_unit_test(symbols_are_where_the_loader_finds_them),
        cmocka_unit_test(imports_are_read_without_section_headers),
        cmocka_unit_test(notes_and_addresses_lead_to_the_loaded_bytes),
        cmocka_unit_test(a_file_cut_anywhere_is_truncated_and_read_within_its_bytes),
        cmocka_unit_test(other_files_say_what_they_are),
        cmocka_unit_test(another_machine_is_named_whatever_its_byte_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
