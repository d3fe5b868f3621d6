# Builds with conda-forge's compiler and the libraries in the environment $(CONDA_LIBRARIES).
# Nothing is fetched. Some of them exist only as shared objects, so the program names their folder
# in an RPATH, which unlike a RUNPATH wins over LD_LIBRARY_PATH.
DEPS :=
STATIC :=
DEPS_CPPFLAGS := -isystem $(CONDA_LIBRARIES)/include -isystem packaging/conda/include \
	-idirafter $(shell $(CC) -print-file-name=plugin)/include
DEPS_LDFLAGS := -L$(CONDA_LIBRARIES)/lib -Wl,--disable-new-dtags,-rpath,$(CONDA_LIBRARIES)/lib
CUDA_INCLUDE := $(firstword $(wildcard $(CONDA_LIBRARIES)/targets/*/include))
