#pragma once

/* The answer of a rule that may not have been understood, or may turn on what is not known. */
enum fit {
    FIT_UNKNOWN,
    FIT_YES,
    FIT_NO,
};

#define FIT_IF(condition) ((condition) ? FIT_YES : FIT_NO)

static inline enum fit fit_both(enum fit left, enum fit right)
{
    if (left == FIT_NO || right == FIT_NO)
        return FIT_NO;
    return left == right ? left : FIT_UNKNOWN;
}

static inline enum fit fit_either(enum fit left, enum fit right)
{
    if (left == FIT_YES || right == FIT_YES)
        return FIT_YES;
    return left == right ? left : FIT_UNKNOWN;
}
