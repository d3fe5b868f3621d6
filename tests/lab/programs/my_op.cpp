// A user's own torch extension, as small as one that passes a std::string to torch can be.
#include <c10/core/Device.h>

extern "C" bool is_cpu(const char *name)
{
    return c10::Device(std::string(name)).is_cpu();
}
