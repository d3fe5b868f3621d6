/* The fake driver's libnvidia-ptxjitcompiler. The real entry point is variadic too. */
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

long __cuda_CallJitEntryPoint(int operation, ...)
{
    va_list arguments;
    va_start(arguments, operation);
    for (long expected = 1; expected <= 14; expected++)
        if (va_arg(arguments, long) != expected)
            abort();
    va_end(arguments);
    const char *milliseconds = getenv("FAKE_COMPILE_MS");
    if (operation == 1)
        usleep((milliseconds ? strtol(milliseconds, NULL, 10) : 20) * 1000);
    if (operation == 1 && getenv("FAKE_KILLED_IN_COMPILE"))
        raise(SIGKILL);
    return -operation;
}
