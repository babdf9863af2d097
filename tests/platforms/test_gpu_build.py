"""`cuda-arch build` on a real GPU: ctest -L gpu. Skipped without one."""

import os
import sys

import pytest
from harness import nvcc, run
from platforms.test_gpu import real_capability
from tool.support import program

__all__ = ["real_capability"]

KERNEL = "__global__ void twice(int* p) { *p *= 2; }\n"
MAIN = """
#include <cstdio>
int main() {
  int value = 21, *p;
  cudaMalloc(&p, sizeof value);
  cudaMemcpy(p, &value, sizeof value, cudaMemcpyHostToDevice);
  twice<<<1, 1>>>(p);
  cudaMemcpy(&value, p, sizeof value, cudaMemcpyDeviceToHost);
  printf("%d", value);
}
"""
# PyTorch's own headers would make the compile ten times as long.
MODULE = """
#include <Python.h>
static PyObject* call(PyObject*, PyObject* address) {
  twice<<<1, 1>>>(static_cast<int*>(PyLong_AsVoidPtr(address)));
  Py_RETURN_NONE;
}
static PyMethodDef methods[] = {{"twice", call, METH_O}, {}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "demo", nullptr, -1, methods};
PyMODINIT_FUNC PyInit_demo() { return PyModule_Create(&definition); }
"""
SETUP = """
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
extension = CUDAExtension("demo", ["demo.cu"], extra_compile_args={{"nvcc": ["{flag}"]}})
setup(name="demo", version="1", ext_modules=[extension], cmdclass={{"build_ext": BuildExtension}})
"""
USE = """
import torch, demo
value = torch.tensor([21], dtype=torch.int32, device="cuda")
demo.twice(value.data_ptr())
print(value.item(), end="")
"""


def flag_for_another_gpu(capability):
    other = "80" if capability.startswith("7.") else "75"
    return f"-gencode=arch=compute_{other},code=sm_{other}"


def test_a_makefile_for_another_gpu_becomes_right(tmp_path, capability):
    (tmp_path / "main.cu").write_text(KERNEL + MAIN)
    rule = f"app: main.cu\n\t{nvcc()} {flag_for_another_gpu(capability)} main.cu -o app\n"
    (tmp_path / "Makefile").write_text(rule)
    where = {"env": {}, "cwd": tmp_path}
    run("make", **where).quiet()
    assert run("./app", **where).quiet().out == "21"
    run(program(), "build", "--", "make", **where).says("app dates from an earlier build")
    done = run(program(), "build", "--", "make", "-B", **where)
    assert done.says(f"app loads on {capability}").code == 0
    assert run("./app", **where).quiet().out == "42"


def test_a_pytorch_extension_for_another_gpu_becomes_right(tmp_path, capability):
    if run(sys.executable, "-c", "import torch", env={}).code:
        pytest.skip("PyTorch is not installed")
    install = [sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation"]
    for result, start in ("21", []), ("42", [program(), "build", "--"]):
        source, site = tmp_path / f"source-{result}", tmp_path / f"site-{result}"
        source.mkdir()
        (source / "demo.cu").write_text(KERNEL + MODULE)
        (source / "setup.py").write_text(SETUP.format(flag=flag_for_another_gpu(capability)))
        done = run(*start, *install, "--target", site, ".", env={}, cwd=source)
        assert done.code == 0, str(done)
        assert run(sys.executable, "-c", USE, env={"PYTHONPATH": os.fspath(site)}).out == result
