#include "facts/cuda/version_binary.h"

#include <endian.h>
#include <string.h>

#include "base/text.h"
#include "base/version.h"
#include "knowledge/components.h"

enum {
    OPCODE_MOVE_TO_EAX = 0xb8,
    OPCODE_MOVE_TO_MEMORY = 0xc7,
    OPCODE_CALL = 0xe8,
    LONGEST_GETTER = 4096,
    LONGEST_VERSION = 32,
};

static uint32_t word_at(const unsigned char *at)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return le32toh(word);
}

/* The number that follows a phrase among the constants. */
static const char *from_text(const struct elf_file *elf, const char *phrase)
{
    struct elf_bytes constants = elf_section(elf, ".rodata");
    if (!constants.data)
        return NULL;
    const unsigned char *at = constants.data, *end = at + constants.size;
    while ((at = memmem(at, (size_t)(end - at), phrase, strlen(phrase)))) {
        at += strlen(phrase);
        size_t left = (size_t)(end - at);
        const char *text =
            text_slice((const char *)at, left < LONGEST_VERSION ? left : LONGEST_VERSION);
        /* The compilers say "release 12.4, V12.4.127". */
        const char *version = version_truncate(text_or(text_after(text, ", V"), text), 3);
        if (version)
            return version;
    }
    return NULL;
}

/* The bytes of an exported function or variable. */
static struct elf_bytes symbol_bytes(const struct elf_file *elf, const char *name,
                                     struct elf_symbol *symbol)
{
    if (!elf_find_symbol(elf, name, NULL, symbol) || symbol->size > LONGEST_GETTER)
        return (struct elf_bytes){0};
    struct elf_bytes bytes = elf_bytes_at(elf, symbol->address);
    return (struct elf_bytes){bytes.data, bytes.size < symbol->size ? 0 : symbol->size};
}

static long soname_major(const struct elf_file *elf)
{
    return version_part(library_name_version(elf->soname), 0);
}

/* A byte each for patch, minor and major. */
static const char *from_variable(const struct elf_file *elf, const char *name)
{
    struct elf_symbol symbol;
    struct elf_bytes bytes = symbol_bytes(elf, name, &symbol);
    if (bytes.size != sizeof(uint32_t) || bytes.data[2] != soname_major(elf))
        return NULL;
    return text_format("%d.%d.%d", bytes.data[2], bytes.data[1], bytes.data[0]);
}

/* x86-64's moves of a constant, with no displacement or with one of one or four bytes. */
static bool is_moved_constant(const unsigned char *code, size_t offset)
{
    static const size_t distances[] = {2, 3, 4, 6};
    array_each (distance, distances)
        if (offset >= *distance && code[offset - *distance] == OPCODE_MOVE_TO_MEMORY)
            return true;
    return offset >= 1 && code[offset - 1] == OPCODE_MOVE_TO_EAX;
}

/* The major counts 1,000, or 10,000 in libraries whose minor went past 9. */
static const char *decode_constant(uint32_t constant, long major)
{
    for (uint32_t unit = 1000; unit <= 10000; unit *= 10)
        if (major > 0 && constant / unit == major)
            return text_format("%ld.%u.%u", major, constant % unit / 100, constant % 100);
    return NULL;
}

/* The one constant in a getter that is a version of the soname's major. */
static const char *from_getter(const struct elf_file *elf, const char *name)
{
    struct elf_symbol symbol;
    struct elf_bytes code = symbol_bytes(elf, name, &symbol);
    string_list versions = {0};
    long major = elf->machine == EM_X86_64 ? soname_major(elf) : 0;
    for (size_t offset = 0; offset + sizeof(uint32_t) <= code.size; offset++)
        if (is_moved_constant(code.data, offset))
            strings_push_unique(&versions, decode_constant(word_at(code.data + offset), major));
    return versions.count == 1 ? versions.items[0] : NULL;
}

/* cudart's innermost getter: test %rdi,%rdi; je; movl $VERSION,(%rdi). */
static const unsigned char runtime_getter[] = {0x48, 0x85, 0xff, 0x74, 0x0b, 0xc7, 0x07};

static const char *runtime_version_at(const unsigned char *code, size_t size)
{
    if (size < sizeof runtime_getter + sizeof(uint32_t) ||
        memcmp(code, runtime_getter, sizeof runtime_getter) != 0)
        return NULL;
    uint32_t constant = word_at(code + sizeof runtime_getter);
    uint32_t major = constant / 1000, minor = constant % 1000 / 10;
    bool is_plausible = constant % 10 == 0 && major >= 9 && major < 40 && minor < 20;
    return is_plausible ? text_format("%u.%u", major, minor) : NULL;
}

static const char *from_runtime_getter(const struct elf_file *elf, const char *name)
{
    enum {
        CALL_SIZE = 5
    };
    struct elf_symbol symbol;
    struct elf_bytes code = symbol_bytes(elf, name, &symbol);
    for (size_t offset = 0; offset + CALL_SIZE <= code.size; offset++) {
        if (code.data[offset] != OPCODE_CALL)
            continue;
        int32_t distance = (int32_t)word_at(code.data + offset + 1);
        struct elf_bytes callee = elf_bytes_at(elf, symbol.address + offset + CALL_SIZE + distance);
        const char *version = runtime_version_at(callee.data, callee.size);
        if (version && version_part(version, 0) == soname_major(elf))
            return version;
    }
    return NULL;
}

/* Found in NVIDIA's releases for CUDA 10.2 to 13.0. */
static const struct {
    const char *components;
    const char *(*read)(const struct elf_file *elf, const char *where);
    const char *where;
} readers[] = {
    {"cudart", from_runtime_getter, "cudaRuntimeGetVersion"},
    {"cublasLt", from_getter, "cublasLtGetVersion"},
    {"cufft", from_getter, "cufftGetVersion"},
    {"curand", from_getter, "curandGetVersion"},
    {"cusolver", from_getter, "cusolverGetVersion"},
    {"cusparse", from_getter, "cusparseGetVersion"},
    {"cudnn cudnn_graph cudnn_ops_infer", from_getter, "cudnnGetVersion"},
    {"cudnn_graph", from_variable, "cudnn_graph_version"},
    {"cudnn_ops", from_variable, "cudnn_ops_infer_version"},
    {"cudnn_adv", from_variable, "cudnn_adv_infer_version"},
    {"cudnn_cnn", from_getter, "cudnnCnnVersionCheck"},
    {"nccl", from_text, "NCCL version "},
    {"nvrtc nvrtc.alt nvJitLink nvcc", from_text, "Cuda compilation tools, release "},
};

const char *binary_version(const struct elf_file *elf, const char *component)
{
    const char *version = NULL;
    array_each (reader, readers)
        if (!version && text_matches_any(component, reader->components))
            version = reader->read(elf, reader->where);
    return version;
}

const char *binary_version_at(const char *path, const char *component)
{
    struct elf_file *elf = elf_open(path);
    const char *version = binary_version(elf, component);
    elf_close(elf);
    return version;
}

/* Linkers put libcudart_static.a after the code that uses it, so only the end is searched. */
const char *binary_static_cudart_version(const struct elf_file *elf)
{
    enum {
        SEARCHED = 4 << 20
    };
    struct elf_bytes code = elf_section(elf, ".text");
    if (!code.data)
        return NULL;
    const unsigned char *end = code.data + code.size;
    const unsigned char *at = code.size > SEARCHED ? end - SEARCHED : code.data;
    string_list versions = {0};
    for (; (at = memmem(at, (size_t)(end - at), runtime_getter, sizeof runtime_getter)); at++)
        strings_push_unique(&versions, runtime_version_at(at, (size_t)(end - at)));
    return versions.count == 1 ? versions.items[0] : NULL;
}
