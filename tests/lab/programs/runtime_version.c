/* Prints the version of the CUDA runtime that it is linked with. */
#include <stdio.h>

/* NOLINTNEXTLINE(readability-identifier-naming): NVIDIA's name. */
int cudaRuntimeGetVersion(int *version);

int main(void)
{
    int version = 0;
    cudaRuntimeGetVersion(&version);
    printf("runtime %d\ndone\n", version);
    return 0;
}
