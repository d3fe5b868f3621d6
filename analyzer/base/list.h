/* Growable lists of pointers. A zeroed list is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are types and declared names
#define LIST(type)       \
    struct {             \
        type **items;    \
        size_t count;    \
        size_t capacity; \
    }

#define list_push(list, item)                                                            \
    do {                                                                                 \
        __typeof__(*(list)->items) pushed_ = (item);                                     \
        (list)->items = list_make_room((list)->items, (list)->count, &(list)->capacity); \
        (list)->items[(list)->count++] = pushed_;                                        \
    } while (0)

#define list_extend(list, more)             \
    do {                                    \
        __auto_type extension_ = (more);    \
        list_each (extending_, &extension_) \
            list_push(list, extending_);    \
    } while (0)

/* After a list is copied: what is pushed on to this copy will not reach the other. */
#define list_detach(list) ((list)->capacity = (list)->count)

/* Declares `item` and `item_index`. The body may push, break and continue. */
#define list_each(item, list)                                                                   \
    for (size_t item##_index = 0, item##_done = 1; item##_done && item##_index < (list)->count; \
         item##_index++)                                                                        \
        for (__typeof__(*(list)->items) item = (item##_done = 0, (list)->items[item##_index]);  \
             !item##_done; item##_done = 1)

#define ARRAY_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Declares `entry`, a pointer to each element in turn. */
#define array_each(entry, array) \
    for (__typeof__(&(array)[0]) entry = (array); entry < (array) + ARRAY_COUNT(array); entry++)
// NOLINTEND(bugprone-macro-parentheses)

#define list_first(list) ((list)->count ? (list)->items[0] : NULL)
#define list_last(list) ((list)->count ? (list)->items[(list)->count - 1] : NULL)

/* A stable sort. `compare` is given two items, not pointers to them. */
#define list_sort(list, compare) list_sort_items((list)->items, (list)->count, compare)

typedef LIST(const char) string_list;
/* Every LIST has this layout. */
typedef LIST(void) __attribute__((may_alias)) any_list;

bool strings_contain(const string_list *list, const char *text);
/* Ignores NULL, and text that the list has. Linear: use a map for long lists. */
void strings_push_unique(string_list *list, const char *text);
void strings_sort(string_list *list);
/* From a NULL-terminated array. */
string_list strings_from_vector(char *const *vector);

__attribute__((returns_nonnull)) void *list_make_room(void *items, size_t count, size_t *capacity);
void list_sort_items(void *items, size_t count, int (*compare)(const void *, const void *));
