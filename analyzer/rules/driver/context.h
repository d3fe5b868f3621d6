/* What the rules about the driver and GPU code have in common. */
#pragma once

#include "rules/rule.h"

/* How the runtimes and frameworks say that they got no GPU, for text_matches_any. */
#define NO_GPU_MESSAGES                                                                          \
    "*NVIDIA?driver* *CUDA?driver* *libcuda.so* *InsufficientDriver* *CUDA-capable?device* "     \
    "*No?CUDA?GPUs* *NoDevice* *NO_DEVICE* *cuInit* *cudaGetDeviceCount* *StubLibrary* "         \
    "*STUB_LIBRARY* *CUDA?unknown?error* *is_available()?is?False* *initialize?backend?'cuda'* " \
    "*platforms?that?are?instances?of?gpu* *DriverMismatch* *DRIVER_MISMATCH*"

#define CONTAINER_ADVICE                                                                   \
    "Start the container with GPUs, on a machine that has some: `docker run --gpus all`, " \
    "`apptainer run --nv`, or an nvidia.com/gpu limit."
#define NO_GPU_ADVICE \
    "Run on a machine with a GPU. On a cluster, leave the login node: `srun --gpus=1 ...`."

/* False for NVIDIA's math libraries, which look for the driver as soon as they are loaded. */
bool caller_wants_gpu(const char *path);

/* A value of CUDA_VISIBLE_DEVICES that is one of the usual ways to ask for the CPU. */
bool visible_devices_are_none(const char *visible);

/* For a fault that leaves a program without a GPU. */
void finding_costs_gpu(struct finding *finding, bool was_wanted);
/* The same, where the fault is this driver's. Adds what cuInit returned as evidence. */
void finding_faults_driver(struct finding *finding, const struct driver *driver);

/* "driver 575.57.08", or "the driver" when its version is unknown. */
const char *driver_label(const struct driver *driver);
/* The driver that loaded GPU code, or NULL. */
const struct driver *driver_in_use(const struct trace *trace);

/* Takes a load's folder off LD_LIBRARY_PATH. That is safe without a replay when the run took
 * nothing else from there, and otherwise this is false. */
bool fix_drop_folder(struct fix *fix, const struct load *load);

/* The imported CUDA build of torch, or NULL. */
const struct framework *cuda_torch(const struct trace *trace);
