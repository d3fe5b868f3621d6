/* The first call of nearly every CUDA program. */
#include <stdio.h>

/* NOLINTBEGIN(readability-identifier-naming): NVIDIA's names. */
int cudaGetDeviceCount(int *count);
const char *cudaGetErrorString(int error);
/* NOLINTEND(readability-identifier-naming) */

int main(void)
{
    int count = 0;
    int error = cudaGetDeviceCount(&count);
    if (error != 0) {
        printf("error %d: %s\n", error, cudaGetErrorString(error));
        return 1;
    }
    printf("%d devices\ndone\n", count);
    return 0;
}
