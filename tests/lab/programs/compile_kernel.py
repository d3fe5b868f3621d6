"""Compiles a kernel with CuPy's nvrtc binding, which needs no GPU."""

from cupy_backends.cuda.libs import nvrtc

program = nvrtc.createProgram('extern "C" __global__ void k(int *p) { *p = 1; }', "k.cu", [], [])
try:
    nvrtc.compileProgram(program, ["-arch=compute_80"])
finally:
    print(nvrtc.getProgramLog(program))
print("done")
