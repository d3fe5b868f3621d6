#include "preload/driver.h"

bool driver_is_hooked_name(const char *name)
{
    (void)name;
    return false;
}

void *driver_wrap(const char *name, void *real)
{
    (void)name;
    return real;
}
