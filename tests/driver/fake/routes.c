/* Calls cuInit by one route, and prints its result and errno. With ROUTE_DIRECT it must be linked
 * to a driver, and the linker's flags choose how the call is bound. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef int init_function(unsigned flags);
typedef int lookup_function(const char *name, void **found, int version, unsigned long flags,
                            int *status);

#ifdef ROUTE_DIRECT
init_function cuInit;
#ifdef ROUTE_TABLE
static init_function *volatile table[] = {cuInit};
#define CALL_INIT(route) table[0](0)
#else
#define CALL_INIT(route) cuInit(0)
#endif
#else
static init_function *find_init(const char *route)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *found = NULL;
    if (strcmp(route, "dlsym") == 0)
        return dlsym(driver, "cuInit");
    lookup_function *look_up = dlsym(driver, route);
    int version = strstr(route, "_v2") ? 12000 : 11030;
    look_up("cuGetProcAddress", &found, version, 0, NULL);
    look_up = found;
    look_up("cuInit", &found, version, 0, NULL);
    errno = EDOM;
    return found;
}
#define CALL_INIT(route) (find_init(route)(0))
#endif

int main(int count, char **arguments)
{
    (void)count;
    (void)arguments;
    errno = EDOM;
    int result = CALL_INIT(arguments[1]);
    printf("result %d errno %d\n", result, errno);
    return 0;
}
