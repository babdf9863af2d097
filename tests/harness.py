"""Running the module as users do: as a script, and in real projects against a fake driver."""

import functools
import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
MODULE = ROOT / "cmake" / "CudaArchSelect.cmake"
BUILD = Path(os.environ.get("TEST_BUILD", ROOT / "build"))
CMAKE = os.environ.get("TEST_CMAKE", "cmake")
FAKE = BUILD / "tests" / "fake_driver"
TABLE = json.loads((ROOT / "cmake" / "CudaArchSelect" / "compatibility.json").read_text())

INCLUDE = f'include("{MODULE}")'
PROJECT = "project(app LANGUAGES CUDA)"
APP = "add_executable(app main.cu)"
SHOW = 'message(STATUS "LIST=${CMAKE_CUDA_ARCHITECTURES}")'
KERNEL = "__global__ void kernel(int* p) { *p = 1; }\n"
MAIN = KERNEL + "int main() { kernel<<<1, 1>>>(nullptr); return cudaGetLastError(); }\n"


@dataclass
class Run:
    code: int
    out: str
    err: str

    def __str__(self):
        return f"exit {self.code}\n{self.out}\n{self.err}"

    @property
    def reasons(self):
        return re.findall(r"CudaArchSelect \[([a-z-]+)\]", self.said)

    @property
    def said(self):
        """All output, with CMake's wrapping undone."""
        return " ".join((self.out + self.err).split())

    @property
    def list(self):
        """The list that a script printed, or that SHOW showed."""
        assert self.code == 0, str(self)
        shown = re.findall(r"^-- LIST=(.*)$", self.out, re.MULTILINE)
        return shown[-1] if shown else self.out.strip()

    def says(self, *texts):
        for text in texts:
            assert text in self.said, f"no {text!r} in {self}"
        return self

    def quiet(self):
        assert (self.code, self.err) == (0, ""), str(self)
        return self

    def warned(self, reason, *texts):
        assert self.code == 0, str(self)
        assert reason in self.reasons, str(self)
        return self.says(*texts)

    def refused(self, reason, *texts):
        assert self.code != 0, str(self)
        assert f"CudaArchSelect [{reason}]" in " ".join(self.err.split("CMake Error")[1].split())
        return self.says(*texts)


def environment(env=None):
    """Without the caller's own CUDA settings, and by default without a driver."""
    foreign = ("CUDA_ARCH_", "CUDAARCHS", "CONDA_BUILD", "CIBUILDWHEEL", "CUDA_VISIBLE", "NVCC_")
    base = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    return base | (driver() if env is None else env)


def run(*command, env=None, cwd=None):
    done = subprocess.run(
        [str(word) for word in command],
        env=environment(env),
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=600,
        check=False,
    )
    return Run(done.returncode, done.stdout, done.stderr)


def driver(*gpus, cuda="13.5", version="620.10.01", libraries=("cuda", "nvml"), **more):
    """The environment for a fake driver with GPUs such as "8.6" or "8.6 GeForce RTX 3090"."""
    major, minor = cuda.split(".")
    return {
        "LD_LIBRARY_PATH": ":".join(str(FAKE / name) for name in libraries),
        "FAKE_GPUS": "\n".join(gpu if " " in gpu else f"{gpu} Fake GPU" for gpu in gpus),
        "FAKE_CUDA": str(int(major) * 1000 + int(minor) * 10),
        "FAKE_VERSION": version,
    } | {name: str(value) for name, value in more.items()}


def flags(settings):
    """-D flags. A name without CMAKE_ or CUDA is one of the CUDA_ARCH_ settings."""
    for name, value in settings.items():
        full = "CMAKE_CUDA_ARCHITECTURES" if name == "LIST" else name
        yield f"-D{'' if full.startswith(('CMAKE_', 'CUDA')) else 'CUDA_ARCH_'}{full}={value}"


def script(*arguments, env=None, cwd=None, **settings):
    return run(CMAKE, *flags(settings), *arguments, "-P", MODULE, env=env, cwd=cwd)


def report(**settings):
    return json.loads(script(FORMAT="json", **settings).list)


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def nvcc():
    return os.environ.get("CUDACXX") or tool("nvcc")


@functools.cache
def toolkit_version(compiler=None):
    return re.search(r"release (\d+\.\d+)", run(compiler or nvcc(), "--version").out)[1]


def toolkits():
    """Every nvcc at hand: the default one, and those in TEST_TOOLKITS."""
    others = filter(None, os.environ.get("TEST_TOOLKITS", "").split(os.pathsep))
    return {toolkit_version(compiler): compiler for compiler in [*others, nvcc()]}


def toolkit(prefix):
    found = [path for version, path in toolkits().items() if version.startswith(prefix)]
    return found[0] if found else pytest.skip(f"CUDA {prefix} is not installed")


@functools.cache
def cmake_version():
    return tuple(map(int, re.search(r"(\d+)\.(\d+)", run(CMAKE, "--version").out).groups()))


def need_cmake(*version):
    if cmake_version() < version:
        pytest.skip(f"needs CMake {version}")


def need_no_real_driver():
    """For tests that leave out a fake library, behind which the real one would be found."""
    if json.loads(run(BUILD / "tests" / "probe", env={}).out)["status"] != "no-driver":
        pytest.skip("a real driver is installed")


def images(binary, cuobjdump="cuobjdump"):
    """The device code in a file, as a set of CMake entries, according to cuobjdump."""
    done = run(tool(cuobjdump), "-all", "-lelf", "-lptx", binary)
    assert done.code == 0, str(done)
    listing = done.out
    kinds = {"cubin": "real", "ptx": "virtual"}
    return {f"{n}-{kinds[k]}" for n, k in re.findall(r"sm_(\d+[af]?)\.(cubin|ptx)", listing)}


def expand(entries):
    """A CMake list as a set of entries that each end in -real or -virtual."""
    return {
        entry + kind
        for entry in entries.split(";")
        for kind in ([""] if "-" in entry else ["-real", "-virtual"])
    }


class Project:
    """A CMake project in a temporary folder, or an existing one built there."""

    def __init__(self, folder, source=None):
        self.source = source or folder
        self.binary = folder / "build"

    def write(self, *lines, minimum="3.22"):
        self.file("main.cu", MAIN)
        self.file("kernel.cu", KERNEL)
        self.file("CMakeLists.txt", f"cmake_minimum_required(VERSION {minimum})", *lines)
        return self

    def file(self, name, *lines):
        path = self.source / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n")
        return path

    def configure(self, *arguments, env=None, cwd=None, **settings):
        nvcc()
        where = ["-S", self.source, "-B", self.binary]
        return run(CMAKE, *where, *flags(settings), *arguments, env=env, cwd=cwd)

    def build(self, *arguments, env=None):
        done = run(CMAKE, "--build", self.binary, *arguments, env=env)
        assert done.code == 0, str(done)
        return done

    def output(self, name):
        """A built file, wherever the generator put it."""
        return next(path for path in self.binary.rglob(name) if path.is_file())

    def loaded(self):
        """The module's files that the last configure read, as CMake lists them."""
        lists = [self.binary / "build.ninja", self.binary / "CMakeFiles" / "Makefile.cmake"]
        text = "".join(path.read_text() for path in lists if path.exists())
        return " ".join(re.findall(r"/cmake/CudaArchSelect/([\w/]+)\.cmake", text))

    @property
    def report(self):
        return json.loads((self.binary / "CudaArchSelect.json").read_text())


def example(name, folder):
    return Project(folder / name, ROOT / "examples" / name)


def clang(version=19):
    """Settings and environment for Clang with a toolkit that it supports."""
    folder = Path(toolkit("12.4")).parent
    if not any(folder.parent.rglob("curand_mtgp32_kernel.h")):
        pytest.skip("Clang needs cuRAND's headers")
    settings = {
        "CMAKE_CUDA_COMPILER": os.environ.get(f"TEST_CLANG_{version}")
        or tool(f"clang++-{version}"),
        "CUDAToolkit_ROOT": folder.parent,
        "CMAKE_CUDA_FLAGS": "-Wno-unknown-cuda-version",
    }
    return settings, driver(PATH=f"{folder}:{os.environ['PATH']}")
