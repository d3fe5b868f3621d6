/* A large library exports 100,000 symbols, so names are compared while mangled (Itanium C++ ABI,
 * section 5.1), and only overloads of the missing one are demangled. */
#include "facts/search/nearest.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

enum {
    SHORTEST_C_PREFIX = 4,
    MOST_OVERLOADS = 200,
};

static void collect(const char *text, size_t length, void *buffer)
{
    buffer_add_bytes(buffer, text, length);
}

static const char *demangle(const char *name, int options)
{
    struct buffer text = {0};
    bool is_cxx = text_starts_with(name, "_Z") &&
                  cplus_demangle_v3_callback(name, options | DMGL_ANSI, collect, &text);
    return is_cxx ? buffer_text(&text) : NULL;
}

const char *nearest_demangle(const char *name)
{
    return demangle(name, DMGL_PARAMS);
}

/* The same text for a name in either of libstdc++'s two ABIs. */
static const char *without_string_abi(const char *name)
{
    static const struct variable replacements[] = {
        {"[abi:cxx11]", ""},
        {"std::__cxx11::", "std::"},
        {" >", ">"},
        {"std::basic_string<char, std::char_traits<char>, std::allocator<char>>", "std::string"},
    };
    array_each (row, replacements)
        name = name ? text_replace(name, row->name, row->value) : NULL;
    return name;
}

static size_t common_length(const char *left, const char *right)
{
    size_t length = 0;
    while (left[length] && left[length] == right[length])
        length++;
    return length;
}

/* Past the underscores of C, or the marks for nesting, const and vtables of C++. */
static const char *skip_decoration(const char *name)
{
    if (name[0] != '_' || name[1] != 'Z')
        return name + strspn(name, "_");
    return name + 2 + strspn(name + 2, "TVINKRO");
}

/* The length of up to `count` identifiers, each of which is written after its length. */
static size_t identifiers_length(const char *name, size_t count)
{
    const char *end = name;
    for (; count && isdigit((unsigned char)*end); count--) {
        char *identifier;
        size_t length = strtoul(end, &identifier, 10);
        end = identifier + strnlen(identifier, length);
    }
    return (size_t)(end - name);
}

/* Without a suffix such as _v2 or _12_4. */
static size_t unrevised_length(const char *name)
{
    size_t length = strlen(name);
    for (size_t at = length; at > 0 && strchr("0123456789_v", name[at - 1]); at--)
        if (name[at - 1] == '_')
            length = at - 1;
    return length;
}

struct hunt {
    const char *core;      /* the missing name, less its decoration */
    const char *signature; /* demangled; NULL for C */
    const char *function;  /* the same, without parameters or ABI */
    size_t name_length;    /* how much of `core` another form of it shares */
    size_t longest_shared;
    size_t best_score;
    int overloads_seen;
    struct resemblance result;
};

static void consider_revision(struct hunt *hunt, struct object *library, const char *name)
{
    if (unrevised_length(skip_decoration(name)) == hunt->name_length &&
        (!hunt->result.nearest || strverscmp(name, hunt->result.nearest) > 0))
        hunt->result = (struct resemblance){library, text_copy(name), false};
}

static void consider_overload(struct hunt *hunt, struct object *library, const char *name)
{
    if (hunt->result.other_string_abi || ++hunt->overloads_seen > MOST_OVERLOADS ||
        !text_equal(without_string_abi(demangle(name, 0)), hunt->function))
        return;
    const char *signature = nearest_demangle(name);
    if (!signature || text_equal(signature, hunt->signature))
        return;
    const char *wanted = without_string_abi(hunt->signature), *had = without_string_abi(signature);
    size_t score = common_length(wanted, had) + 1;
    if (score > hunt->best_score || text_equal(wanted, had)) {
        hunt->best_score = score;
        hunt->result = (struct resemblance){library, signature, text_equal(wanted, had)};
    }
}

static void consider(struct hunt *hunt, struct object *library, const char *name)
{
    size_t shared = common_length(hunt->core, skip_decoration(name));
    if (shared > hunt->longest_shared && !hunt->result.nearest) {
        hunt->longest_shared = shared;
        hunt->result.library = library;
    }
    if (!hunt->name_length || shared < hunt->name_length)
        return;
    if (hunt->signature)
        consider_overload(hunt, library, name);
    else
        consider_revision(hunt, library, name);
}

struct resemblance nearest_symbol(const char *name, const object_list *libraries)
{
    struct hunt hunt = {.core = skip_decoration(name), .signature = nearest_demangle(name)};
    size_t family_length = SHORTEST_C_PREFIX;
    if (hunt.signature) {
        hunt.function = without_string_abi(demangle(name, 0));
        hunt.name_length = identifiers_length(hunt.core, SIZE_MAX);
        family_length = hunt.name_length ? identifiers_length(hunt.core, 1) : strlen(hunt.core);
    } else {
        hunt.name_length = unrevised_length(hunt.core);
    }
    hunt.longest_shared = family_length - 1;
    list_each (library, libraries) {
        size_t count = elf_symbol_count(library->binary->elf);
        struct elf_symbol symbol;
        for (size_t index = 0; index < count; index++)
            if (elf_symbol_at(library->binary->elf, index, &symbol) && symbol.defined &&
                !symbol.local && !text_equal(symbol.name, symbol.version) &&
                !text_equal(symbol.name, name))
                consider(&hunt, library, symbol.name);
    }
    return hunt.result;
}
