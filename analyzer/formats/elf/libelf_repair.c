/* The static libelf of elfutils 0.192, as in Debian 13, calls these and lacks them. They are linked
 * after libelf, so only then. Its tree begins with a tsearch(3) root; the lock after that is for
 * threads, and the analyzer has none. */
#include <search.h>
#include <stddef.h>

typedef int compare_function(const void *, const void *);

__attribute__((weak)) void eu_search_tree_init(void **root);
__attribute__((weak)) void eu_search_tree_fini(void **root, void (*free_key)(void *));
__attribute__((weak)) void *eu_tsearch(const void *key, void **root, compare_function *compare);
__attribute__((weak)) void *eu_tdelete(const void *key, void **root, compare_function *compare);

void eu_search_tree_init(void **root)
{
    *root = NULL;
}

void eu_search_tree_fini(void **root, void (*free_key)(void *))
{
    if (free_key)
        tdestroy(*root, free_key);
}

void *eu_tsearch(const void *key, void **root, compare_function *compare)
{
    return tsearch(key, root, compare);
}

void *eu_tdelete(const void *key, void **root, compare_function *compare)
{
    return tdelete(key, root, compare);
}
