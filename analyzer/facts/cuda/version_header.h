#pragma once

/* The version that a component's header under `root`/include defines, or NULL. */
const char *header_version(const char *root, const char *component);
