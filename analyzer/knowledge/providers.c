#include "knowledge/providers.h"

#include "base/path.h"
#include "base/text.h"

#define OPENCV "opencv-python opencv-contrib-python"

/* From the file lists of conda-forge and of Debian 12, December 2026. The first that fits counts.
 */
// clang-format off
static const struct library_provider providers[] = {
    {"libavutil.so*",                                   "FFmpeg", "ffmpeg", "ffmpeg", 52, NULL},
    {"libavcodec.so* libavformat.so* libavdevice.so*",  "FFmpeg", "ffmpeg", "ffmpeg", 54, NULL},
    {"libavfilter.so* libswscale.so* libswresample.so*", "FFmpeg", "ffmpeg", "ffmpeg", 0, NULL},
    {"libmpi.so.40 libmpi_mpifh.so* libopen-pal.so*", "MPI", "openmpi", "libopenmpi3", 0, NULL},
    {"libmpi.so libmpi.so.12 libmpich.so* libmpi_abi.so*", "MPI", "mpich", "libmpich12", 0, NULL},
    {"libGL.so*",                        "OpenGL",      "libgl",         "libgl1",        0, OPENCV},
    {"libglib-2.0.so* libgthread-2.0.so*", "GLib",      "libglib",       "libglib2.0-0",  0, OPENCV},
    {"libxcb.so*",                       "XCB",         "libxcb",        "libxcb1",       0, OPENCV},
    {"libSM.so*",                        "X11's libSM", "xorg-libsm",    "libsm6",        0, OPENCV},
    {"libXext.so*",                      "X11's libXext", "xorg-libxext", "libxext6",     0, OPENCV},
    {"libXrender.so*",             "X11's libXrender", "xorg-libxrender", "libxrender1",  0, OPENCV},
    {"libX11.so*",                       "X11",         "xorg-libx11",   "libx11-6",      0, NULL},
    {"libEGL.so*",                       "EGL",         "libegl",        "libegl1",       0, NULL},
    {"libOpenCL.so*",                    "OpenCL",      "ocl-icd",  "ocl-icd-libopencl1", 0, NULL},
    {"libvulkan.so*",                    "Vulkan",   "libvulkan-loader", "libvulkan1",    0, NULL},
    {"libsndfile.so*",                   "libsndfile",  "libsndfile",    "libsndfile1",   0, NULL},
    {"libsox.so*",                       "SoX",         "sox",           "libsox-dev",    0, NULL},
    {"libportaudio.so*",                 "PortAudio",   "portaudio",     "libportaudio2", 0, NULL},
    {"libturbojpeg.so*",                 "TurboJPEG",   "libjpeg-turbo", "libturbojpeg0", 0, NULL},
    {"libvips.so*",                      "libvips",     "libvips",       "libvips42",     0, NULL},
    {"libcairo.so*",                     "Cairo",       "cairo",         "libcairo2",     0, NULL},
    {"libopenslide.so*",                 "OpenSlide",   "openslide",     "libopenslide0", 0, NULL},
    {"libgomp.so.1",                     "GNU OpenMP",  "libgomp",       "libgomp1",      0, NULL},
    {"libomp.so*",                       "LLVM's OpenMP", "llvm-openmp", "libomp-dev",    0, NULL},
    {"libopenblas.so*",                  "OpenBLAS",    "libopenblas",   "libopenblas0",  0, NULL},
    {"libgfortran.so.5",          "the Fortran runtime", "libgfortran5", "libgfortran5",  0, NULL},
    {"libaio.so*",                       "libaio",      "libaio",        "libaio-dev",    0, NULL},
    {"libnuma.so*",                      "libnuma",     "libnuma",       "libnuma1",      0, NULL},
    {"libibverbs.so* libmlx5.so* librdmacm.so*", "rdma-core", "rdma-core", "rdma-core ibverbs-providers librdmacm1", 0, NULL},
};
// clang-format on

const struct library_provider *library_provider_of(const char *name)
{
    array_each (provider, providers)
        if (text_matches_any(path_name(name), provider->names))
            return provider;
    return NULL;
}

/* From the release notes of CUDA 12.9, which keeps only NVTX 3's headers. */
const char *library_dropped_in(const char *name)
{
    return text_starts_with(path_name(name), "libnvToolsExt.so") ? "12.9" : NULL;
}
