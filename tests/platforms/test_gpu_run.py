"""`cuda-arch run` on a real GPU, with programs that check no errors. Skipped without one."""

import json
import sys
from pathlib import Path

import pytest
from harness import nvcc, run, toolkits
from tool.support import cuda_arch, gencode, must

KERNELS = """
__global__ void relax(float* p, int n) { *p = n; }
__device__ int setting;
extern "C" void launch(float* p) { relax<<<1, 1>>>(p, 42); }
extern "C" void copy(int n) { cudaMemcpyToSymbol(setting, &n, sizeof n); }
"""
MAIN = """
#include <cstdio>
#include <dlfcn.h>
int main(int count, char** words) {
  float *device, result = 0;
  cudaMalloc(&device, sizeof result);
  cudaMemset(device, 0, sizeof result);
  void* library = dlopen(count > 2 ? words[2] : nullptr, RTLD_NOW);
  if (words[1][0] == 'l') ((void (*)(float*))dlsym(library, "launch"))(device);
  if (words[1][0] == 'c') ((void (*)(int))dlsym(library, "copy"))(1);
  cudaMemcpy(&result, device, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("%g\\n", result);
}
"""
EXTENSION = """
__global__ void twice(float* p) { *p *= 2; }
void launch(float* p) { twice<<<1, 1>>>(p); }
"""
BINDING = """
#include <torch/library.h>
#include <ATen/core/Tensor.h>
void launch(float*);
TORCH_LIBRARY(stale, m) { m.def("twice", [](at::Tensor x) { launch(x.data_ptr<float>()); }); }
"""
WORKING = {
    "torch": """
import torch
with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
    x = torch.randn(64, 64, device="cuda")
    torch.linalg.inv(x @ x), torch.fft.fft(x), torch.special.i0e(x)
    torch.nn.Conv2d(3, 8, 3).cuda()(torch.randn(2, 3, 32, 32, device="cuda")).sum().backward()
    h = torch.randn(2, 4, 64, 64, device="cuda").half()
    torch.nn.functional.scaled_dot_product_attention(h, h, h).sum().item()
store = torch.distributed.HashStore()
torch.distributed.init_process_group("nccl", store=store, rank=0, world_size=1)
torch.distributed.all_reduce(x)
torch.distributed.destroy_process_group()
assert any("gemm" in event.name for event in profile.events())
""",
    "jax": "import jax.numpy as j; assert j.linalg.inv(j.eye(64)).device.platform == 'gpu'",
    "cupy": "import cupy as c; x = c.eye(64); assert c.sort(c.linalg.inv(x @ x)).sum() == 64",
}
RELAX = ["relax(float*, int)"]


@pytest.fixture(name="own", autouse=True)
def real_gpu(tmp_path, monkeypatch):
    """Its architecture."""
    machine = json.loads(cuda_arch("detect", "--json", env={}).out)
    capabilities = {gpu["capability"].replace(".", "") for gpu in machine["gpus"]}
    if (
        len(capabilities) != 1
        or capabilities == {"75"}
        or version(machine["driver"]["cuda"]) < (12, 9)
    ):
        pytest.skip("needs a real GPU after Turing, with driver 575 or later")
    monkeypatch.chdir(tmp_path)
    return capabilities.pop()


def version(text):
    return tuple(map(int, text.split(".")))


def built(name, source, entries, *flags, compiler=None):
    compiler = compiler or nvcc()
    Path("source.cu").write_text(source)
    linking = ["-Xlinker=-E", "-ldl", f"-L{Path(compiler).parent.parent}/lib"]
    must(compiler, "source.cu", *gencode(entries), *flags, *linking, "-o", name)
    return f"./{name}"


def watch(*command, options=(), **env):
    done = cuda_arch("run", *options, "--json=run.json", "--", *command, env=env)
    print(done)
    done.faults = json.loads(Path("run.json").read_text())["faults"]
    done.blamed = [(f["path"] and Path(f["path"]).name, f["kernels"]) for f in done.faults]
    assert done.code == bool(done.faults), str(done)
    return done


def test_a_program_without_code_for_the_gpu():
    app = built("app", KERNELS + MAIN, "75-real")
    assert run(app, "launch", env={}).quiet().out == "0\n"
    assert watch(app, "launch").says("Built for sm_75").blamed == [("app", RELAX)]
    assert watch(app, "copy").blamed == [("app", [])]
    assert watch(app, "nothing").blamed == []
    assert [name for name, _ in watch(app, "launch", CUDA_MODULE_LOADING="EAGER").blamed] == ["app"]
    assert watch(app, "launch", options=["--stop"]).out == ""
    watch(app, "launch", CUDA_VISIBLE_DEVICES="").says("CUDA cannot start [no-gpu]")


def test_separable_code():
    app = built("app", KERNELS + MAIN, "75-real", "-rdc=true")
    assert watch(app, "launch").says("Built for sm_75").blamed == [("app", RELAX)]


def test_code_that_loads_and_the_settings_that_stop_it(own):
    sass, ptx = (built(k, KERNELS + MAIN, f"{own}-{k}") for k in ("real", "virtual"))
    off = {"CUDA_DISABLE_PTX_JIT": "1", "CUDA_CACHE_DISABLE": "1"}
    assert watch(ptx, "launch", **off).says("unset CUDA_DISABLE_PTX_JIT").blamed == [
        ("virtual", RELAX)
    ]
    forced = watch(sass, "launch", CUDA_FORCE_PTX_JIT="1")
    assert forced.says("unset CUDA_FORCE_PTX_JIT").blamed == [("real", RELAX)]
    for app in sass, ptx:
        done = watch(app, "launch")
        assert (done.code, done.out, done.err.count("\n")) == (0, "42\n", 1)


@pytest.mark.parametrize("runtime", ["static", "shared"])
def test_a_plugin(own, runtime):
    flags = [f"-cudart={runtime}", f"-Xlinker=-rpath,{Path(nvcc()).resolve().parent.parent}/lib64"]
    host = built("host", MAIN, own, *flags)
    plugin = built("plugin.so", KERNELS, "75-real", "-shared", "-Xcompiler=-fPIC", *flags)
    assert watch(host, "launch", plugin).blamed == [("plugin.so", RELAX)]
    assert watch(host, "nothing", plugin).blamed == []


def test_other_toolkits():
    driver = version(json.loads(cuda_arch("detect", "--json", env={}).out)["driver"]["cuda"])
    others = {version(v): nvcc for v, nvcc in toolkits().items() if version(v) != driver}
    if not others:
        pytest.skip("needs a toolkit of another version than the driver's")
    for toolkit, compiler in others.items():
        app = built(
            "app", KERNELS + MAIN, "75" if toolkit > driver else "75-real", compiler=compiler
        )
        assert [name for name, _ in watch(app, "launch").blamed] == ["app"]


def test_a_stale_extension_of_pytorch():
    pytest.importorskip("torch")
    script = f"""
import torch
from torch.utils.cpp_extension import load_inline
load_inline("stale", {BINDING!r}, {EXTENSION!r}, build_directory=".",
            is_python_module=False, no_implicit_headers=True)
x = torch.ones(1, device="cuda")
torch.ops.stale.twice(x)
print(x.item())
"""
    done = watch(sys.executable, "-c", script, TORCH_CUDA_ARCH_LIST="7.5")
    assert done.says("1.0", "TORCH_CUDA_ARCH_LIST=").blamed == [("stale.so", ["twice(float*)"])]


def test_a_module_that_is_handed_to_the_driver():
    pytest.importorskip("cupy")
    Path("k.cu").write_text(KERNELS)
    must(nvcc(), "-cubin", "-arch=sm_75", "k.cu")
    script = "import cupy\ntry: cupy.RawModule(path='k.cubin').compile()\nexcept Exception: pass"
    done = watch(sys.executable, "-c", script).says("holds no such code", "Package cupy")
    assert done.blamed == [(None, [])]


@pytest.mark.parametrize("loading", ["LAZY", "EAGER"])
@pytest.mark.parametrize("name", WORKING)
def test_a_working_framework_gets_one_line(name, loading):
    pytest.importorskip(name)
    env = {"CUDA_MODULE_LOADING": loading, "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    done = watch(sys.executable, "-c", WORKING[name], **env)
    assert done.code == 0
    assert done.err.splitlines()[-1].startswith("cuda-arch: no ")
    assert done.err.count("cuda-arch") == 1
