"""The tool's wheels for Linux, as scripts/wheel builds them, and the tool from a git URL."""

import json
import os
import sys
import zipfile
from pathlib import Path

import pytest
from harness import APP, INCLUDE, PROJECT, ROOT, driver, run, tool
from tool.support import cuda_arch, must, ptx, several_files, unpacked, wheel

VERSION = (ROOT / "cmake" / "CudaArchSelect" / "VERSION").read_text().strip()
PIP = [sys.executable, "-m", "pip", "-q"]
NO_COMPILER = {"PATH": "", "PIP_NO_INDEX": "1"}


def test_pip_needs_no_compiler_and_verify_finds_the_tool(project, tmp_path):
    venv = tmp_path / "an environment"
    must(sys.executable, "-m", "venv", "--without-pip", venv)
    install = [*PIP, "--python", venv / "bin" / "python", "install", wheel("x86_64")]
    assert run(*install, env=NO_COMPILER).code == 0
    program = venv / "bin" / "cuda-arch"
    run(program, "--version", env=NO_COMPILER).quiet().says(f"cuda-arch {VERSION}")

    if any(Path(folder, "cuda-arch").exists() for folder in os.get_exec_path()):
        pytest.skip("cuda-arch is on PATH")
    project.write(INCLUDE, PROJECT, APP, "cuda_arch_verify(app)")
    ways = [(driver(VIRTUAL_ENV=venv), []), (driver(), [f"-DPython_EXECUTABLE={venv}/bin/python"])]
    for env, flags in ways:
        project.configure("-UCUDA_ARCH_TOOL", *flags, env=env, GPUS="9.0").quiet()
        assert (
            f"CUDA_ARCH_TOOL:FILEPATH={program}" in (project.binary / "CMakeCache.txt").read_text()
        )
    project.build().says("Verifying the device code of app")


def test_uvx_runs_it(tmp_path):
    uvx = [tool("uvx"), "--offline", "--cache-dir", tmp_path, "--python", sys.executable]
    assert must(*uvx, "--from", wheel("x86_64"), "cuda-arch", "--version").split()[1] == VERSION


def test_it_carries_the_licences_of_its_libraries():
    with zipfile.ZipFile(wheel("x86_64")) as archive:
        names = {Path(name).name for name in archive.namelist() if "/licenses/" in name}
    assert names >= {"LICENSE", "libarchive", "zlib-ng", "libzstd", "lz4", "CLI11"}


@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
def test_on_glibc_2_17_it_answers_as_the_usual_build_does(tmp_path, processor):
    program = unpacked(processor, tmp_path)
    compilers = Path(os.environ.get("TEST_OLD_COMPILERS") or pytest.skip("glibc 2.17 is not here"))
    triple = f"{processor}-conda-linux-gnu"
    old = compilers / f"gcc-{processor}" / triple / "sysroot"
    # Through qemu on x86-64 too: started by hand, that loader would run the constructors twice.
    libraries = f"LD_LIBRARY_PATH={old}/lib64:{tmp_path}"
    emulator = [tool(f"qemu-{processor}"), "-L", old, "-E", libraries]
    run(*emulator, "-E", "LD_TRACE_LOADED_OBJECTS=1", program).says(f"{old}/lib64/libc.so.6")
    assert (old / "lib64" / "libc-2.17.so").exists()
    assert "PATH)" not in must(tool("readelf"), "-d", program)  # no folder of the build machine
    command = [*emulator, program]

    check = ["check", several_files(tmp_path / "files"), "--gpu", "9.0", "--json"]
    done, usual = run(*command, *check), cuda_arch(*check)
    assert (done.code, len(json.loads(done.out)["files"])) == (1, 11), str(done)
    cpu_aside = [json.loads(answer.out) | {"notes": []} for answer in (done, usual)]
    assert cpu_aside[0] == cpu_aside[1]

    compiler = compilers / f"gcc-{processor}" / "bin" / f"{triple}-g++"
    flags = ["-shared", "-fPIC", "-static-libstdc++", "-static-libgcc"]
    must(compiler, *flags, ROOT / "tests/fake_driver/cuda.cpp", "-o", tmp_path / "libcuda.so.1")
    run(*command, "detect", env=driver("8.7 Orin", libraries=[])).quiet().says("Orin", "8.7")


def test_it_installs_from_a_git_url(tmp_path):
    pytest.importorskip("scikit_build_core")
    if run("git", "-C", ROOT, "cat-file", "-e", "HEAD:detect/cuda-arch/pyproject.toml").code:
        pytest.skip("this is no git checkout")
    url = f"git+{ROOT.as_uri()}#subdirectory=detect/cuda-arch"
    quick = "--config-settings=cmake.build-type=Test"  # without optimisation
    must(*PIP, "install", "--no-build-isolation", "--no-index", quick, "--prefix", tmp_path, url)
    (tmp_path / "k.ptx").write_bytes(ptx(80))
    assert "jit" in must(tmp_path / "bin/cuda-arch", "check", tmp_path / "k.ptx", "--gpu", "9.0")
