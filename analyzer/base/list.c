#include "base/list.h"

#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/text.h"

void *list_make_room(void *items, size_t count, size_t *capacity)
{
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 4;
    void *larger = pool_alloc_array(*capacity, sizeof(void *));
    if (count)
        memcpy(larger, items, count * sizeof(void *));
    return larger;
}

/* qsort is not stable, so the place in the list breaks ties. */
struct sort_entry {
    void *item;
    size_t place;
    int (*compare)(const void *, const void *);
};

static int compare_entries(const void *left_entry, const void *right_entry)
{
    const struct sort_entry *left = left_entry, *right = right_entry;
    int order = left->compare(left->item, right->item);
    return order ? order : (left->place > right->place) - (left->place < right->place);
}

void list_sort_items(void *items, size_t count, int (*compare)(const void *, const void *))
{
    void **slots = items;
    struct sort_entry *entries = pool_alloc_array(count, sizeof *entries);
    for (size_t place = 0; place < count; place++)
        entries[place] = (struct sort_entry){slots[place], place, compare};
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t place = 0; place < count; place++)
        slots[place] = entries[place].item;
}

bool strings_contain(const string_list *list, const char *text)
{
    list_each (item, list)
        if (text_equal(item, text))
            return true;
    return false;
}

void strings_push_unique(string_list *list, const char *text)
{
    if (text && !strings_contain(list, text))
        list_push(list, text);
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(left, right);
}

void strings_sort(string_list *list)
{
    list_sort(list, compare_strings);
}

string_list strings_from_vector(char *const *vector)
{
    string_list list = {0};
    for (; *vector; vector++)
        list_push(&list, *vector);
    return list;
}
