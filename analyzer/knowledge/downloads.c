#include "knowledge/downloads.h"

#include "base/text.h"

/* The x86_64 wheels of torch 2.8.0 and of what it requires, from PyPI's index in December 2026. */
static const struct {
    const char *names;
    int alone, with_dependencies;
} downloads[] = {
    {"torch pytorch", 900, 3800},
    {"nvidia-cudnn-cu* cudnn libcudnn", 700, 700},
    {"nvidia-cublas nvidia-cublas-cu* libcublas", 600, 600},
    {"nvidia-cusparse* nvidia-cusolver* nvidia-nccl-cu* libcusparse libcusolver nccl", 300, 300},
    {"nvidia-cufft* libcufft", 200, 200},
};

int download_megabytes(const char *name, bool with_dependencies)
{
    array_each (row, downloads)
        if (text_matches_any(name, row->names))
            return with_dependencies ? row->with_dependencies : row->alone;
    return 0;
}
