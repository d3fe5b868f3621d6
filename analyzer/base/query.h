/* Questions about a list. Each names an item, takes the list by value, so that it may be a call,
 * and evaluates its last argument for one item after another, with `item_index` in scope. */
#pragma once

#include "base/list.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are declared names and statements
#define QUERY(item, list, type, step)  \
    ({                                 \
        __auto_type item##_all = list; \
        type item##_answer = {0};      \
        list_each (item, &item##_all)  \
            step;                      \
        item##_answer;                 \
    })

/* These three give NULL when there is none. The best is the first of the highest score above 0. */
#define first_of(item, list, test) \
    QUERY(item, list, __typeof__(*item##_all.items), if ((test) && (item##_answer = item)) break)
#define last_of(item, list, test) \
    QUERY(item, list, __typeof__(*item##_all.items), if (test) item##_answer = item)
#define best_of(item, list, score)                                                                 \
    ({                                                                                             \
        long item##_score, item##_top = 0;                                                         \
        last_of(item, list, (item##_score = (score)) > item##_top && (item##_top = item##_score)); \
    })

#define any_of(item, list, test) QUERY(item, list, bool, if ((item##_answer = (test))) break)
#define count_of(item, list, test) QUERY(item, list, size_t, if (test) item##_answer++)
/* A new list of the same type. */
#define those_of(item, list, test) \
    QUERY(item, list, __typeof__(item##_all), if (test) list_push(&item##_answer, item))
/* Each text once, and no NULL. Quadratic in the number of different texts. */
#define texts_of(item, list, text) \
    QUERY(item, list, string_list, strings_push_unique(&item##_answer, (text)))

/* A member of what may be NULL; then it is NULL or 0 too. */
#define maybe(pointer, member)                         \
    ({                                                 \
        __auto_type member##_holder = (pointer);       \
        member##_holder ? member##_holder->member : 0; \
    })
// NOLINTEND(bugprone-macro-parentheses)
