// `kernels` runs one kernel under CUPTI and prints, as JSON, its result and CUPTI's JIT records.
// `kernels COUNT` times that many launches, without CUPTI.
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include <cupti.h>

static __global__ void add(int *total, int amount)
{
    *total += amount;
}

static int compiles, cache_loads;

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *size = 1 << 20;
    *buffer = static_cast<uint8_t *>(std::malloc(*size));
    *most_records = 0;
}

// Later forms of the record only add fields at its end.
static void CUPTIAPI take_buffer(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t used)
{
    CUpti_Activity *record = nullptr;
    while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
        if (record->kind != CUPTI_ACTIVITY_KIND_JIT)
            continue;
        auto operation = reinterpret_cast<CUpti_ActivityJit *>(record)->jitOperationType;
        compiles += operation == CUPTI_ACTIVITY_JIT_OPERATION_COMPILE;
        cache_loads += operation == CUPTI_ACTIVITY_JIT_OPERATION_CACHE_LOAD;
    }
    std::free(buffer);
}

static cudaError_t launch(long count, int *total)
{
    static int *on_device;
    cudaError_t error = on_device ? cudaSuccess : cudaMalloc(&on_device, sizeof *total);
    error = error ? error : cudaMemset(on_device, 0, sizeof *total);
    for (long done = 0; done < count && !error; done++)
        add<<<1, 1>>>(on_device, 7);
    error = error ? error : cudaGetLastError();
    return error ? error : cudaMemcpy(total, on_device, sizeof *total, cudaMemcpyDeviceToHost);
}

static cudaError_t run_under_cupti()
{
    CUptiResult started = cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
    started = started ? started : cuptiActivityEnable(CUPTI_ACTIVITY_KIND_JIT);
    int total = 0;
    cudaError_t error = launch(1, &total);
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    std::printf("{\"error\": %d, \"total\": %d, \"cupti_error\": %d, \"compiles\": %d, "
                "\"cache_loads\": %d}\n",
                error, total, started, compiles, cache_loads);
    return error;
}

static cudaError_t time_launches(long count)
{
    int total = 0;
    cudaError_t error = launch(count / 10 + 1, &total);
    auto start = std::chrono::steady_clock::now();
    error = error ? error : launch(count, &total);
    std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
    std::printf("%.1f\n", elapsed.count() / count);
    return error;
}

int main(int count, char **arguments)
{
    cudaError_t error = count > 1 ? time_launches(std::atol(arguments[1])) : run_under_cupti();
    if (error)
        std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return error != cudaSuccess;
}
