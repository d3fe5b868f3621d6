/* Asks the CUDA runtime for its version and its GPUs. It works with none. */
#include <stdio.h>

/* As in cuda_runtime_api.h, which needs headers that the runtime's wheel lacks. */
int cudaRuntimeGetVersion(int *version);
int cudaGetDeviceCount(int *count);

int main(void)
{
    int version = 0, gpus = 0;
    if (cudaRuntimeGetVersion(&version) != 0)
        return 1;
    if (cudaGetDeviceCount(&gpus) != 0)
        gpus = 0;
    printf("CUDA runtime %d.%d, %d GPUs\n", version / 1000, version % 1000 / 10, gpus);
    return 0;
}
