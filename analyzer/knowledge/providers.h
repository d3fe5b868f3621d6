/* What to install for the libraries outside CUDA that programs most often lack. */
#pragma once

struct library_provider {
    const char *names; /* patterns of file names */
    const char *title; /* as people call it */
    const char *conda; /* on conda-forge */
    const char *debian;
    int soname_offset; /* a soname's major less this is the release; 0 when it does not tell */
    /* Patterns of wheels that need it only for windows, and have a "-headless" twin. */
    const char *headless;
};

/* NULL for a name that the table lacks. */
const struct library_provider *library_provider_of(const char *name);

/* The first CUDA release whose packages no longer hold that library; or NULL. */
const char *library_dropped_in(const char *name);
