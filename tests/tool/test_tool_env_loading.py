"""cuda-arch env judges the code that would really load."""

import json
import os
import shutil
from pathlib import Path

import pytest
from harness import nvcc, run
from tool.environments import (
    BAD,
    GOOD,
    SITE,
    env,
    for_cuda_13,
    install,
    library,
    requires,
    standings,
    torch,
    write,
)
from tool.support import build, fatbin

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def loader_finds_all(path, **variables):
    return "not found" not in run("ldd", path, env=variables).out


def test_a_needed_library_may_be_anywhere_in_the_environment_or_on_the_loaders_path():
    install("p", {"p/_C.so": library(GOOD, "libhelp.so.1", "libcuda.so.1")})
    assert not loader_finds_all(f"e/{SITE}/p/_C.so")
    assert env("e").says("libhelp.so.1 not found, for _C.so", "LD_LIBRARY_PATH").code == 1
    write("system", {"libhelp.so.1": library()})
    assert standings("e", "--gpu=9.0", code=0, LD_LIBRARY_PATH="system") == {"p": "jit"}

    named = library(b"", "libdeep.so", flags=["-Wl,-soname,libhelp.so.1"])
    install("help", {"elsewhere/libhelp.so.1.2": named})
    assert env("e").says("libdeep.so not found, for _C.so").code == 1
    install("deep", {"deep/libdeep.so": library()})
    assert standings("e", code=0) == {"p": "jit"}


def test_an_empty_library_is_no_pass_unless_it_was_installed_so():
    install("p", {"p/_C.so": GOOD, "p/tests/fake.so": b""})
    assert standings("e", code=0) == {"p": "jit"}
    write(f"e/{SITE}", {"p/_C.so": b""})
    assert env("e").says("_C.so: the library is empty").code == 2


def test_a_plug_in_may_lack_its_library():
    plug_in = library(b"", "libnvinfer.so.77")
    install(
        "p", {"p/_C.so": GOOD, "p/trt.so": plug_in, "p/dnn.so": library(GOOD, "libcudnn.so.77")}
    )
    install("mpi", {"mpi/_C.so": library(), "mpi/cuda.so": plug_in})
    install("not-cuda", {"other/_C.so": library(b"", "libgone.so")})
    assert standings("e", code=0) == {"p": "jit"}
    env("e").says("dnn.so of p 1.0 needs libcudnn.so.77")

    install("binding", {"binding/_C.so": plug_in})
    assert standings("e", code=1) == {"binding": "fails", "p": "jit"}
    # A module that cannot be loaded does not make up for one without code for the GPU.
    write(f"e/{SITE}", {"p/_C.so": BAD})
    assert standings("e", code=1)["p"] == "fails"


def test_a_package_without_kernels_is_held_to_its_runtime():
    old, new = (["e", "--gpu=9.0", f"--driver={driver}"] for driver in ["12.4", "13.0"])
    files = {
        "p/_C.so": library(b"", "libbind.so", "libhelp.so"),
        "p/libbind.so": library(b"", "libcudart.so.13"),
        "p/libhelp.so": library(),
        "p.libs/libcudart.so.13": library(),
    }
    install("p", files)
    assert standings(*new, code=0) == {}
    assert standings(*old, code=1) == {"p": "fails"}
    env(*old).says("runtime that it links needs a driver for CUDA 13.0", "To fix p: update")
    install("p", files | {"p/_cpu.so": library()})
    assert standings(*old, code=0) == {"p": "partial"}


def test_the_module_that_links_the_kernels_must_load_too():
    module = "p/_C.cpython-312-x.so"
    install("p", {module: library(b"", "libk.so", "libcudart.so.11.0"), "p/libk.so": library(GOOD)})
    assert env("e").says("libcudart.so.11.0 not found, for _C.cpython").code == 1
    install("p", {module: library(b"", "libk.so", "libengine.so"), "p/libk.so": library(GOOD)})
    write("system", {"libengine.so": library(BAD)})
    assert standings("e", "--gpu=9.0", code=1, LD_LIBRARY_PATH="system") == {"p": "fails"}
    install("p", {module: library(b"", "libcudart.so.11.0"), "p/libk.so": library()})
    env("e").quiet().says("_C.cpython-312-x.so of p 1.0 needs libcudart.so.11.0")


def test_what_is_linked_or_is_for_this_python_is_no_extra():
    good, bad = library(GOOD), library(BAD)
    for files, code in [
        ({"_C.abi3.so": library(b"", "lib1.so", "lib2.so"), "lib1.so": good, "lib2.so": bad}, 1),
        ({"_C.so": library(GOOD, "libcore.so"), "libcore.so": bad}, 1),
        ({"_C.so": good, "libcore.so": bad}, 0),
        ({"_C.so": library(GOOD, "lib80.so", "lib100.so"), "lib80.so": good, "lib100.so": bad}, 0),
        ({"_C.cpython-312-x.so": bad, "_C.cpython-311-x.so": good}, 1),
    ]:
        shutil.rmtree("e", ignore_errors=True)
        install("p", {f"p/{name}": data for name, data in files.items()})
        assert standings("e", code=code) == {"p": "fails" if code else "partial"}


def test_a_package_that_has_lost_all_of_its_libraries():
    for name in ["p", "torchvision", "faiss-gpu"]:
        install(name, {f"{name}/_C.so": GOOD})
        os.remove(f"e/{SITE}/{name}/_C.so")
    assert standings("e", code=1) == {"torchvision": "fails", "faiss-gpu": "fails"}
    env("e").says("p 1.0 lacks 1 file, _C.so")


def test_a_main_library_must_have_all_that_it_needs():
    install(
        "torch",
        {"torch/lib/libtorch_cuda.so": library(GOOD, "libgone.so"), "torch/b.so": GOOD},
        "2.16.0",
    )
    assert standings("e", code=1) == {"torch": "fails"}
    os.remove(f"e/{SITE}/torch/lib/libtorch_cuda.so")
    done = env("e").says(
        "libtorch_cuda.so was removed", "--force-reinstall --no-deps torch==2.16.0"
    )
    assert done.code == 1


@pytest.mark.parametrize("kind", ["--enable-new-dtags", "--disable-new-dtags"])
def test_the_copy_that_the_loader_takes_is_judged(kind, tmp_path):
    """LD_LIBRARY_PATH comes before RUNPATH, and after RPATH."""
    module = library(GOOD, "libk.so", flags=[f"-Wl,{kind},-rpath,$ORIGIN/../k"])
    install("p", {"p/_C.so": module})
    install("k", {"k/libk.so": library(GOOD)})
    write("system", {"libk.so": library(BAD)})
    path = {"LD_LIBRARY_PATH": str(tmp_path / "system")}
    shadowed = "system/libk.so" in run("ldd", f"e/{SITE}/p/_C.so", env=path).out
    done = env("e", "--gpu=9.0", **path)
    assert done.code == shadowed == (kind == "--enable-new-dtags")
    assert ("system/libk.so: no code for 9.0" in done.out) == shadowed


def test_a_preloaded_library_takes_the_place_of_its_namesake(tmp_path):
    install("p", {"p/_C.so": library(GOOD, "libk.so"), "p/libk.so": library(GOOD)})
    write(".", {"other.so": library(BAD, flags=["-Wl,-soname,libk.so"])})
    assert standings("e", code=0) == {"p": "jit"}
    assert standings("e", code=1, LD_PRELOAD=tmp_path / "other.so") == {"p": "fails"}


@pytest.mark.parametrize("name", ["p", "nvidia-modelopt"])
def test_no_other_module_excuses_a_stale_object(name):
    install(name, {"p/_a.so": GOOD * 9, "p/_b.so": GOOD + BAD})
    assert standings("e", code=1) == {name: "fails"}


def test_allow_partial_passes_a_stale_object_but_no_module_that_fails():
    install("p", {"p/_C.so": GOOD + BAD})
    assert standings("e", "--allow-partial", code=0) == {"p": "partial"}
    env("e", "--allow-partial").says("as --allow-partial was given")
    install("q", {"q/_C.so": BAD})
    assert standings("e", "--allow-partial", code=1) == {"p": "partial", "q": "fails"}


def test_an_earlier_import_wins_over_a_path_from_the_build_machine(tmp_path):
    write("toolkit", {"libcublas.so.77": library(GOOD + BAD)})
    install(
        "p", {"p/_C.so": library(GOOD, "libcublas.so.77", flags=[f"-Wl,-rpath,{tmp_path}/toolkit"])}
    )
    assert standings("e", code=0) == {"p": "jit"}
    write("toolkit", {"libcublas.so.77": library(BAD)})
    assert standings("e", code=1) == {"p": "fails"}
    install("nvidia-cublas", {"nvidia/libcublas.so.77": library(GOOD)})
    assert standings("e", code=0) == {"p": "jit", "nvidia-cublas": "jit"}


def test_the_systems_cudnn_is_judged_by_the_parts_that_it_opens():
    install("p", {"p/_C.so": library(b"", "libcudnn.so.77")})
    write("system", {"libcudnn.so.77": library(), "libcudnn_ops.so.77": library(GOOD)})
    write("system", {"libcudnn_ops.so.78": library(BAD)})
    assert standings("e", "--gpu=9.0", code=0, LD_LIBRARY_PATH="system") == {"p": "jit"}
    assert standings("e", "--gpu=7.5", code=1, LD_LIBRARY_PATH="system") == {"p": "fails"}


def test_one_of_nvidias_fails_with_any_of_its_libraries():
    parts = {
        "nvidia/libcudnn_ops.so.9": library(GOOD),
        "nvidia/libcudnn_engines.so.9": fatbin(60) * 9,
    }
    install("nvidia-cudnn-cu12", parts, "9.29.0.40")
    assert standings("e", code=0) == {"nvidia-cudnn-cu12": "jit"}
    assert env("e", "--gpu=6.1").says("libcudnn_ops.so.9: no code for 6.1").code == 1
    for path in parts:
        os.remove(f"e/{SITE}/{path}")
    assert env("e").says("was removed", "--no-deps nvidia-cudnn-cu12==9.29.0.40").code == 1


def test_a_stale_module_fails_its_package_unless_it_is_one_of_a_choice(tmp_path):
    old = build(tmp_path / "old.fatbin", "80-real", "-fatbin").read_bytes()
    for files, code in [
        ({"_C.so": GOOD, "_ops.so": old}, 1),
        ({"_C.so": GOOD, "_ops.so": BAD * 2}, 1),  # most of its code
        ({"_90_C.so": GOOD, "_80_C.so": old}, 0),
        ({"sm90/_C.so": GOOD, "sm80/_C.so": old}, 0),
        ({"_C.so": GOOD, "ampere.fatbin": old}, 0),
    ]:
        shutil.rmtree("e", ignore_errors=True)
        install("p", {f"p/{name}": data for name, data in files.items()})
        assert standings("e", code=code) == {"p": "fails" if code else "partial"}


@pytest.mark.parametrize(
    ("cuda", "named", "chosen"),
    [
        ("12.6", "", "126"),
        ("12.9", "", "128"),
        ("12.1", "", "126"),
        ("13.2", "", "130"),
        ("13.0", "126", "126"),
    ],
)
def test_bitsandbytes_loads_one_library(cuda, named, chosen):
    torch(GOOD, cuda=cuda)
    names = {each: f"bitsandbytes/libbitsandbytes_cuda{each}.so" for each in ["126", "128", "130"]}
    for own, others, code in [(GOOD, BAD, 0), (BAD, GOOD, 1)]:
        install(
            "bitsandbytes",
            {path: own if each == chosen else others for each, path in names.items()},
        )
        assert (
            standings("e", code=code, BNB_CUDA_VERSION=named)["bitsandbytes"]
            == ["jit", "fails"][code]
        )
    assert env("e", BNB_CUDA_VERSION="118").says("no library for CUDA 11.8", "unset BNB_").code == 1


def test_bitsandbytes_needs_no_cuda_beside_a_pytorch_without():
    install("torch", {"torch/version.py": "cuda = None"})
    install("bitsandbytes", {"b/libbitsandbytes_cuda118.so": library(GOOD, "libcublas.so.77")})
    env("e").quiet().says("torch 1.0 has no CUDA code")


def test_a_module_that_the_package_for_the_cpu_overwrote():
    module = "onnxruntime/capi/onnxruntime_pybind11_state.so"
    provider = {"onnxruntime/capi/libonnxruntime_providers_cuda.so": GOOD}
    install("onnxruntime", {module: b"cpu"})
    install("onnxruntime-gpu", provider | {module: b"for the gpu"})
    assert "overwr" not in env("e").quiet().out
    write(f"e/{SITE}", {module: b"stripped"})
    assert "overwr" not in env("e").quiet().out
    install("onnxruntime", {module: b"cpu"})
    done = env("e").says("was overwritten by onnxruntime", "pip uninstall -y onnxruntime && pip")
    assert done.code == 1

    install("xgboost", {"xgboost/libxgboost.so": GOOD})
    install("xgboost-cpu", {"xgboost/libxgboost.so": b"cpu"})
    env("e").says("xgboost-cpu overwrote 1 file")
    install("faiss-gpu", {"faiss/_swigfaiss.so": GOOD})
    install("faiss-cpu", {"faiss/_swigfaiss.so": b"cpu"})
    env("e").says("faiss-cpu overwrote 1 file, _swigfaiss.so, of faiss-gpu 1.0")


def test_only_what_nothing_could_load_is_a_leftover():
    def judged(code):
        return "nvidia-cublas" in standings("e", "--gpu=9.0", "--driver=12.8", code=code)

    install("nvidia-cublas", {"nvidia/cu13/libcublas.so.13": library(for_cuda_13(75))})
    assert judged(1)
    torch(GOOD)
    install("cuda-toolkit", {}, headers=requires("nvidia-cublas; extra == 'cublas'"))
    install("p", {}, headers=requires("cuda-toolkit[nvrtc]"))
    assert not judged(0)
    report = json.loads(env("e", "--json").out)
    assert report["leftovers"] == [{"name": "nvidia-cublas", "version": "1.0"}]

    for user in [
        {"files": {}, "headers": requires('cuda-toolkit[nvrtc, cublas] (==13.*); extra == "gpu"')},
        {"files": {"p/_C.so": library(b"", "libcublas.so.13")}},
        {"files": {"p/_C.so": for_cuda_13(75)}},  # which may open it by name
    ]:
        install("p", **user)
        assert judged(1)


@pytest.mark.parametrize("name", ["nvidia-dali-cuda120", "tensorrt-cu12-libs"])
def test_what_people_import_themselves_is_no_leftover(name):
    torch(for_cuda_13(75))
    install(name, {"own/_C.so": BAD}, headers=requires("nvidia-cufft-cu12"))
    install("nvidia-cufft-cu12", {"nvidia/libcufft.so.11": GOOD})
    assert standings("e", code=1) == {name: "fails", "torch": "jit", "nvidia-cufft-cu12": "jit"}


def test_a_namesake_of_the_main_library_is_an_extra():
    for main, extra, code in [(GOOD, BAD * 7, 0), (BAD, GOOD, 1)]:
        install("xformers", {"xformers/_C.so": main, "xformers/flash_attn/_C.so": extra})
        assert env("e").code == code


def test_a_leftover_is_not_taken_for_the_library_of_the_same_name():
    install("nvidia-cusparse", {"nvidia/cu13/libcusparse.so.12": library(for_cuda_13(100))})
    install("nvidia-cusparse-cu12", {"nvidia/cusparse/libcusparse.so.12": library(GOOD)})
    torch(library(GOOD, "libcusparse.so.12"), headers=requires("nvidia-cusparse-cu12"))
    assert standings("e", code=0) == {"torch": "jit", "nvidia-cusparse-cu12": "jit"}


@pytest.mark.parametrize("call", ["{!r}", '__import__("os").fsdecode(b"{}")'])
def test_the_overlay_of_uv_run_with(call, tmp_path):
    """The first form is that of older releases."""
    project, extra = tmp_path / "é 'p'" / ".venv", tmp_path / "cache"
    calls = []
    for prefix, name in [(extra, "cupy-cuda12x"), (project, "q")]:
        install(name, {f"{name}/_C.so": for_cuda_13(75)}, site=prefix / SITE)
        write(prefix, {"pyvenv.cfg": ""})
        site = str(prefix / SITE)
        written = site if "!r" in call else "".join(f"\\x{byte:02x}" for byte in site.encode())
        calls.append(f"site.addsitedir({call.format(written)})")
    write("src", {"_C.so": GOOD})
    write(project / SITE, {"src.pth": str(tmp_path / "src")})
    write("over", {"pyvenv.cfg": f"extends-environment = {project}\n"})
    write(f"over/{SITE}", {"_overlay.pth": "import site; " + "; ".join(calls)})
    assert set(standings(code=0, VIRTUAL_ENV="over")) == {"cupy-cuda12x", "q", f"{tmp_path}/src/"}
    env("--gpu=9.0", "--driver=12.8", VIRTUAL_ENV="over").says("Give `uv run`: --with cupy-cuda12x")


def test_a_bundled_ptxas_that_is_older_than_the_gpu():
    def ptxas(release):
        text = f"Cuda compilation tools, release {release}, V\0Cuda compilation tools, release %s"
        return library() + text.encode() + bytes((1 << 18) - 60)

    files = {"triton/bin/ptxas": ptxas("12.4")}
    install("triton", files)
    env("e", "--gpu=12.0").quiet().says("ptxas 12.4 in triton 1.0, is older than 12.0")
    assert "Note: The run" not in env("e").quiet().out
    install("triton", files | {"triton/bin/ptxas-blackwell": ptxas("13.0")})
    for gpu in ["6.1", "12.0"]:
        assert "Note: The run" not in env("e", "--gpu", gpu).quiet().out


def test_an_nvcc_of_another_major_version_than_pytorchs():
    release = run(nvcc(), "--version").out.split("release ")[1].split(",")[0]
    path = str(Path(shutil.which(nvcc())).parent)
    torch(GOOD, cuda=release.split(".")[0] + ".99")
    assert "Note:" not in env("e", PATH=path).quiet().out
    torch(GOOD, cuda="10.2")
    env("e", PATH=path).quiet().says("torch is for CUDA 10.2", f"nvcc, which is {release}")

    write("usr", {"bin/nvcc": "#!/bin/sh\n", "include/cuda.h": "#define CUDA_VERSION 11080\r\n"})
    env("e", PATH=path, CUDA_HOME="usr").quiet().says("usr/bin/nvcc, which is 11.8")
