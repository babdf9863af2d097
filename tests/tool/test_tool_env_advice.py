"""The advice of cuda-arch env ends the problem when it is pasted."""

import json
import os
import platform
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from harness import run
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
from tool.support import fatbin, must

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the builds are for x86-64")
PASCAL = ["--gpu", "GTX 1060", "--driver", "12.8"]

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def command(*arguments, **variables):
    done = env(*arguments, **variables)
    assert done.code == 1, str(done)
    return done.out.split("run: ")[1].splitlines()[0]


def wheel(name, version, files, *needs):
    stem = f"{name.replace('-', '_')}-{version}"
    about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires(*needs)}"
    tag = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files = files | {f"{stem}.dist-info/METADATA": about, f"{stem}.dist-info/WHEEL": tag}
    Path("index").mkdir(exist_ok=True)
    with zipfile.ZipFile(f"index/{stem}-py3-none-any.whl", "w") as archive:
        for path, data in files.items():
            archive.writestr(path, data)
        record = "".join(f"{path},,{len(data)}\n" for path, data in files.items())
        archive.writestr(f"{stem}.dist-info/RECORD", f"{record}{stem}.dist-info/RECORD,,\n")


@pytest.fixture
def paste(tmp_path):
    """Runs a line in a shell whose installers know a small PyTorch for CUDA 12 and one for 13."""
    for code, suffix, versions in [
        (fatbin(60), "cu12", {"torch": "2.7.1", "torchvision": "0.22.1", "ops": "1"}),
        (for_cuda_13(75) * 40, "cu13", {"torch": "2.16.0", "torchvision": "0.29.2", "ops": "2"}),
    ]:
        nccl = f"nvidia-nccl-{suffix}"
        wheel(nccl, "2.1", {"nvidia/nccl/libnccl.so.1": library(code)})
        main = {"torch/lib/libtorch_cuda.so": library(code, "libnccl.so.1")}
        wheel("torch", versions["torch"], main, f"{nccl}==2.1")
        module = library(code, "libtorch_cuda.so")
        wheel("torchvision", versions["torchvision"], {"torchvision/_C.so": module}, "torch")
        wheel("ops", versions["ops"], {"ops/_C.so": module}, f"torch=={versions['torch']}")
    must(sys.executable, "-m", "venv", "--without-pip", ".venv")
    write("bin", {"pip": f'#!/bin/sh\nexec {sys.executable} -m pip --python .venv/bin/python "$@"'})
    os.chmod("bin/pip", 0o755)
    variables = {
        "PATH": os.pathsep.join(["bin", str(Path(sys.executable).parent), os.environ["PATH"]]),
        "VIRTUAL_ENV": str(tmp_path / ".venv"),
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": "index",
        "UV_CONFIG_FILE": str(tmp_path / "uv.toml"),
        "UV_CACHE_DIR": str(tmp_path / "cache"),
    }
    write(".", {"uv.toml": 'no-index = true\nfind-links = ["index"]\n'})

    def in_shell(line):
        if "uv " in line and not shutil.which("uv", path=variables["PATH"]):
            pytest.skip("uv is not installed")
        done = run("sh", "-c", line, env=variables)
        assert done.code == 0, str(done)

    return in_shell


@pytest.mark.parametrize("installer", ["pip", "uv pip"])
def test_pasted_advice_changes_pytorch_and_what_is_tied_to_it(installer, paste):
    paste(f"{installer} install torch torchvision ops")
    paste(command(*PASCAL, VIRTUAL_ENV=".venv"))
    assert set(standings(".venv", *PASCAL, code=0)) == {
        "torch",
        "torchvision",
        "ops",
        "nvidia-nccl-cu12",
    }


def test_pasted_advice_replaces_a_local_build_and_an_overwritten_library(paste):
    wheel("torch", "2.7.1+cu128", {"torch/lib/libtorch_cuda.so": library(fatbin(75))})
    for release in ["===2.7.1", "==2.16.0", "==2.7.1+cu128"]:
        paste(f"uv pip install torch{release}")
    paste(command(*PASCAL, VIRTUAL_ENV=".venv"))
    assert standings(".venv", *PASCAL, code=0) == {"torch": "jit", "nvidia-nccl-cu12": "jit"}


@pytest.mark.parametrize(
    ("add", "sync"), [("", ""), ("--optional gpu", "--extra gpu"), ("--group dev", "")]
)
def test_pasted_advice_lasts_in_a_uv_project(add, sync, paste):
    paste(f"uv init --bare --name p && uv add {add} 'torch>=2.16' torchvision")
    paste(command(".venv", *PASCAL) + f" && uv sync {sync}")
    assert set(standings(".venv", *PASCAL, code=0)) == {"torch", "torchvision", "nvidia-nccl-cu12"}


@pytest.mark.parametrize(
    "text",
    [
        "[project]\ndependencies = [\n  \"torch; sys_platform == 'linux'\",\n]",
        '[project.optional-dependencies]\na = ["torch"]\nb = ["x", "torch>=2"] # "c"',
        '[project]\nkeywords = ["torch"]\n[tool.uv.workspace]\nmembers = ["m"]',
    ],
)
def test_no_uv_add_is_offered_that_would_conflict_with_the_project(text):
    torch(library(BAD), site=f".venv/{SITE}")
    write(".", {"pyproject.toml": text, "uv.lock": "", ".venv/pyvenv.cfg": ""})
    assert "uv add" not in env(".venv").says("Ask for torch==2.11.0 in each list").out


def test_an_extension_for_cuda_beside_a_pytorch_without():
    install("torch", {"torch/version.py": "cuda = None"})
    install("p", {"p/_C.so": library(GOOD, "libc10_cuda.so")}, headers=requires("torch"))
    env("e").says("To fix p: install a build of torch with CUDA")


def test_pasted_advice_brings_a_library_back(paste):
    paste("uv pip install torch")
    for damage in ["uv pip uninstall nvidia-nccl-cu13", "rm .venv/lib/*/*/nvidia/nccl/*"]:
        paste(damage)
        paste(command(".venv"))
        assert standings(".venv", code=0) == {"torch": "jit", "nvidia-nccl-cu13": "jit"}


def test_a_library_that_nothing_requires_is_named_for_its_cuda():
    install("p", {"p/_C.so": library(GOOD, "libcudart.so.11.0", "libcudnn.so.77")})
    assert command("e") == 'pip install "nvidia-cuda-runtime-cu11==11.*" "nvidia-cudnn-cu11==77.*"'
    install("nvidia-cudnn-cu11", {"nvidia/libcudnn.so.78": library()})
    assert "run: " not in env("e").says("or install a build for the libraries that are here").out


def test_what_the_installer_cannot_match_is_named():
    torch(library(for_cuda_13(75)))
    install("mine", {"mine/_C.so": library(fatbin(60), "libtorch_cuda.so")})
    install("pure", {}, headers=requires("torch (>= 2.10, <3)"))
    install("lenient", {}, headers=requires("torch>=2.7"))
    env("e", *PASCAL).says("and then builds of mine, pure for torch 2.7.1")
    assert command("e", *PASCAL) == "pip install torch==2.7.1"


def test_one_build_for_all_gpus_and_one_remedy_for_what_follows_it():
    torch(library(for_cuda_13(75)), headers=requires("nvidia-cublas"))
    install("nvidia-cublas", {"nvidia/libcublas.so.13": for_cuda_13(75)})
    choices = {"126": fatbin(60), "130": for_cuda_13(75)}
    install("bitsandbytes", {f"b/libbitsandbytes_cuda{n}.so": code for n, code in choices.items()})
    done = env("e", "--gpu=7.0", "--gpu=6.1").says("To fix torch, bitsandbytes:")
    assert "2.10.0" not in done.out and "To fix nvidia" not in done.out


def test_a_companion_is_matched_to_the_pytorch_that_works():
    torch(library(fatbin(60)), "2.7.1", "12.6")
    install(
        "torchaudio", {"torchaudio/_C.so": library(for_cuda_13(75), "libtorch_cuda.so")}, "2.11.0"
    )
    assert command("e", *PASCAL) == "pip install torchaudio==2.7.1"
    env("e", *PASCAL).says("using CUDA 12.6 like torch, with TORCH_CUDA_ARCH_LIST=6.1")


def test_another_major_version_of_jax_comes_with_a_cudnn_for_the_gpu():
    for name in ["jax-cuda13-pjrt", "jax-cuda13-plugin"]:
        install(name, {f"{name}/_C.so": for_cuda_13(75)})
    assert command("e", *PASCAL) == (
        "pip uninstall -y jax-cuda13-pjrt jax-cuda13-plugin && "
        'pip install --upgrade "jax[cuda12]" nvidia-cudnn-cu12==9.10.2.21'
    )
    os.rename("e", ".venv")
    write(
        ".",
        {
            "pyproject.toml": "[project]\ndependencies = ['JAX[cuda13]>=0.8']",
            "uv.lock": "",
            ".venv/pyvenv.cfg": "",
        },
    )
    assert command(".venv", *PASCAL).startswith('uv remove jax && uv add "jax[cuda12]"')


def test_two_majors_of_cudnn_that_are_both_in_use_need_an_environment_each():
    for major, code in [(13, BAD), (12, GOOD * 2)]:
        install(f"nvidia-cudnn-cu{major}", {"nvidia/cudnn/libcudnn.so.9": code})
        install(
            f"user{major}",
            {f"user{major}/_C.so": GOOD},
            headers=requires(f"nvidia-cudnn-cu{major}"),
        )
    env("e").says("nvidia-cudnn-cu12 overwrote 1 file", "an environment each")


def test_a_newer_driver_is_offered_only_where_it_is_enough():
    install("p", {"p/_C.so": library(for_cuda_13(75), "libcudart.so.13")})
    install("nvidia-cuda-runtime", {"nvidia/libcudart.so.13": library()})
    env("e", "--gpu=8.6", "--driver=12.8").says("To fix p: update the driver to 580")
    assert "update the driver" not in env("e", *PASCAL).says("no code for 6.1; built for 7.5").out


def test_no_build_is_offered_under_a_packages_minimum():
    install("flash-attn", {"flash_attn_2_cuda.so": BAD})
    (package,) = json.loads(env("e", "--gpu=7.5", "--json").out)["packages"]
    (remedy,) = package["verdicts"][0]["remedies"]
    assert "below 8.0" in remedy and remedy.endswith("run: pip uninstall -y flash-attn")
    env("e", "--gpu=8.0").says("FLASH_ATTN_CUDA_ARCHS=80")


def test_a_command_is_for_the_environment_that_was_judged(tmp_path):
    torch(library(BAD), site=f"my env/{SITE}")
    write("my env", {"pyvenv.cfg": "", "bin/python": ""})
    assert command("my env").startswith(f"'{tmp_path}/my env/bin/python' -m pip install torch==")
    assert command("my env", VIRTUAL_ENV="my env").startswith("pip install torch==")


@pytest.mark.parametrize("name", ["--index-url=x", "a;touch x", "$(x)"])
def test_no_command_takes_an_odd_name(name):
    torch(library(BAD))
    install("x", {"x/_C.so": library(GOOD)})
    write(f"e/{SITE}", {"x-1.0.dist-info/METADATA": f"Name: {name}\n{requires('torch==2.16.0')}"})
    assert "run: " not in env("e").says("To fix torch").out
