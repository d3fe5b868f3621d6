#include "preload/python/imports.h"

#include "preload/python/pack.h"
#include "preload/runtime/system.h"
#include "preload/runtime/writer.h"

enum {
    MODULE_NAME_MAX = 256,
    MODULES_REMEMBERED = 4096,
    VERSION_MAX = 32,
};

static void record_interpreter(void)
{
    static uint32_t recorded_hash;

    char version[VERSION_MAX];
    struct string_builder builder = string_builder_over(version, sizeof version);
    const char *banner = python.Py_GetVersion();
    string_append_bytes(&builder, banner, string_span_until(banner, ' '));
    struct string_pack *pack = pack_start();
    pack_add(pack, version);
    pack_add_object(pack, python.PySys_GetObject("executable"));
    pack_add_object(pack, python.PySys_GetObject("prefix"));

    PyObject *path = python.PySys_GetObject("path");
    PyObject *entries = python_is(path, python.PyList_Type) ? python.PyList_AsTuple(path) : NULL;
    PyObject *entry;
    for (ssize_t index = 0; (entry = python_tuple_item(entries, index)); index++)
        if (python_is(entry, python.PyUnicode_Type))
            pack_add_object(pack, entry);
    python.Py_DecRef(entries);

    uint32_t hash = record_hash(RECORD_HASH_SEED, pack->text, pack->size);
    if (hash != recorded_hash)
        record_write(RECORD_PYTHON, NULL, 0, pack->strings, pack->count);
    recorded_hash = hash;
}

/* Once the table is full, everything counts as new. */
static bool is_new(uint32_t hash)
{
    static uint32_t seen[MODULES_REMEMBERED];

    for (size_t step = 0; step < MODULES_REMEMBERED; step++) {
        uint32_t *slot = &seen[(hash + step) % MODULES_REMEMBERED];
        if (*slot == hash)
            return false;
        if (*slot == 0) {
            *slot = hash;
            break;
        }
    }
    return true;
}

/* True when it was news. */
static bool record_top_level(const char *name, PyObject *file_object)
{
    static char file[PATH_MAX];

    struct string_builder builder = string_builder_over(file, sizeof file);
    if (string_contains(name, ".") || !python_append(&builder, file_object) ||
        !is_new(string_hash(string_hash(RECORD_HASH_SEED, name), file)))
        return false;
    record_write(RECORD_PYTHON_MODULE, NULL, 0, RECORD_STRINGS(name, file));
    return true;
}

static bool record_named(PyObject *name_object, PyObject *file)
{
    char name[MODULE_NAME_MAX];
    struct string_builder builder = string_builder_over(name, sizeof name);
    return file && python_append(&builder, name_object) && record_top_level(name, file);
}

/* From the module's dictionary: asking a lazy module for an attribute would import it.
 * A new reference. */
static PyObject *module_file(PyObject *module)
{
    if (!python_is(module, python.PyModule_Type))
        return NULL;
    return python_dict_item(python.PyModule_GetDict(module), "__file__");
}

void python_record_all_modules(void)
{
    record_interpreter();
    PyObject *live = python.PySys_GetObject("modules");
    bool is_dict = python_is_exactly(live, python.PyDict_Type);
    PyObject *modules = is_dict ? python.PyDict_Copy(live) : NULL;
    PyObject *name;
    PyObject *module;
    for (ssize_t position = 0; modules && python.PyDict_Next(modules, &position, &name, &module);) {
        PyObject *file = module_file(module);
        record_named(name, file);
        python.Py_DecRef(file);
    }
    python.Py_DecRef(modules);
}

void python_record_extension(PyObject *name, PyObject *file)
{
    if (python_is(file, python.PyUnicode_Type) && record_named(name, file))
        record_interpreter();
}

/* A module is in sys.modules when its code starts. The event has no name, but a top-level
 * module is named after its file or its folder. */
void python_record_module_of(PyObject *code)
{
    static char file[PATH_MAX];

    struct string_builder builder = string_builder_over(file, sizeof file);
    if (!python_append_attribute(&builder, code, python.PyCode_Type, "co_filename") ||
        !string_ends_with(file, ".py"))
        return;
    const char *suffix = string_ends_with(file, "/__init__.py") ? "/__init__.py" : ".py";
    file[builder.length - string_length(suffix)] = '\0';
    const char *name = string_base_name(file);
    PyObject *module = python_dict_item(python.PySys_GetObject("modules"), name);
    PyObject *file_object = module_file(module);
    if (record_top_level(name, file_object))
        record_interpreter();
    python.Py_DecRef(file_object);
    python.Py_DecRef(module);
}
