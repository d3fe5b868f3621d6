#include "knowledge/python_packages.h"

#include "base/text.h"
#include "knowledge/components.h"

/* From each project's wheels and release notes; December 2026. */
// clang-format off
static const struct {
    const char *module, *packages;
} unlike_names[] = {
    {"bs4", "beautifulsoup4"},  {"cv2", "opencv-*"},         {"pkg_resources", "setuptools"},
    {"pynvml", "nvidia-ml-py"}, {"skimage", "scikit-image"}, {"sklearn", "scikit-learn"},
    {"google", "protobuf"},     {"google.protobuf", "protobuf"},
};

static const struct moved_name moved_names[] = {
    {"distutils",                                "setuptools",      ">=60",     NULL},
    {"huggingface_hub.cached_download",          "huggingface-hub", "<0.26",    NULL},
    {"huggingface_hub.HfFolder",                 "huggingface-hub", "<1",       NULL},
    {"numpy._core numpy._core.*",                "numpy",           ">=1.26.1", NULL},
    {"numpy.float numpy.int numpy.object",       "numpy",           "<1.24",    NULL},
    {"numpy.bool8 numpy.*Warning",               "numpy",           "<2",
     "*was removed in the NumPy 2.0 release*"},
    {"PIL.Image.ANTIALIAS PIL.Image.LINEAR",     "pillow",          "<10",      NULL},
    {"pkg_resources",                            "setuptools",      "<81",      NULL},
    {"pkg_resources.packaging",                  "setuptools",      "<70",      NULL},
    {"",                                         "protobuf",        "<3.21",
     "Descriptors cannot*be created directly*"},
    {"scipy.linalg.tri[ul]",                     "scipy",           "<1.13",    NULL},
    {"torch._six",                               "torch",           "<2",       NULL},
    {"torch.utils._pytree.register_pytree_node", "torch",           ">=2.2",    NULL},
    {"torch.library.register_fake",              "torch",           ">=2.4",    NULL},
    {"torch.library.custom_op",                  "torch",           ">=2.4",    NULL},
    {"torchaudio.AudioMetaData",                 "torchaudio",      "<2.9",     NULL},
    {"torchaudio.*_audio_backend*",              "torchaudio",      "<2.9",     NULL},
    {"torchdata.datapipes",                      "torchdata",       "<0.10",    NULL},
    {"torchvision.transforms.functional_tensor", "torchvision",     "<0.17",    NULL},
    {"triton.ops",                               "triton",          "<3.2",     NULL},
};

static const struct lesser_build lesser_builds[] = {
    {"faiss*",       NULL,               "faiss-gpu",
     "Use faiss-gpu, which its makers publish for conda."},
    {"lightgbm",     NULL,               "lightgbm=*=cuda*",
     "Take conda-forge's CUDA build, or compile it: pip install --force-reinstall --no-binary "
     "lightgbm --config-settings=cmake.define.USE_CUDA=ON lightgbm"},
    {"mmcv-lite",    NULL,               NULL,
     "Replace mmcv-lite with mmcv, built for this torch: `mim install mmcv` finds or makes one."},
    {"paddlepaddle", "paddlepaddle-gpu", NULL,             NULL},
    {"xgboost*",     "xgboost",          "py-xgboost-gpu", NULL},
};
// clang-format on

bool module_may_come_from(const char *module, const char *package)
{
    array_each (row, unlike_names)
        if (text_equal(row->module, module))
            return text_matches_any(package, row->packages);
    /* yaml is in pyyaml, and PIL in pillow. */
    const char *name = package_name_normalize(module);
    return text_contains(package, name) || text_contains(name, package);
}

const struct moved_name *moved_name_of(const char *name, const char *message)
{
    array_each (row, moved_names)
        if (text_matches_any(name, row->names) || (row->sign && text_matches(message, row->sign)))
            return row;
    return NULL;
}

const struct lesser_build *lesser_build_of(const char *package)
{
    array_each (row, lesser_builds)
        if (text_matches(package, row->package))
            return row;
    return NULL;
}

bool extension_demands_cuda_minor(const char *module)
{
    return text_equal(module, "torchaudio");
}

bool extension_is_always_compiled(const char *module)
{
    return text_equal(module, "torchvision");
}

bool extension_needs_gpu_code(const char *module)
{
    return text_matches_any(
        module, "torchvision detectron2 mmcv pytorch3d torch_scatter torch_sparse torch_cluster");
}
