"""The tool with the module: the wheels for Linux that scripts/wheel builds, and from source."""

import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from harness import APP, CMAKE, INCLUDE, PROJECT, ROOT, driver, images, nvcc, run, tool
from package.installed import (
    OFFLINE,
    PIP,
    VERSION,
    copy_of_checkout,
    environment,
    everything_works,
    module_of,
)
from tool.support import cuda_arch, must, several_files, unpacked, wheel

NO_COMPILER = {"PATH": "", "PIP_NO_INDEX": "1"}


def test_pip_needs_no_compiler_and_verify_finds_the_tool(project, tmp_path):
    venv = tmp_path / "an environment"
    assert run(*environment(venv), "install", wheel("x86_64"), env=NO_COMPILER).code == 0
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


def test_the_wheel_gives_everything(tmp_path):
    venv = tmp_path / "an environment"
    must(*environment(venv), "install", "--no-index", wheel("x86_64"))
    everything_works(venv / "bin" / "cuda-arch", venv, tmp_path)
    run(venv / "bin" / "cuda-arch", "env", venv, "--gpu", "T4").quiet()  # not itself to blame


@pytest.mark.parametrize("place", ["--prefix", "--target", "--user"])
def test_the_module_is_found_wherever_pip_puts_it(tmp_path, place):
    python = Path(sys.base_prefix, "bin", "python3")  # a virtual environment has no user's folder
    where = [place] if place == "--user" else [place, tmp_path]
    env = {"PYTHONUSERBASE": str(tmp_path), "PIP_BREAK_SYSTEM_PACKAGES": "1"}
    install = [*PIP, "--python", python, "install", "--no-index", "--ignore-installed"]
    assert run(*install, *where, wheel("x86_64"), env=env).code == 0
    module_of(next(tmp_path.glob("**/bin/cuda-arch")), tmp_path)


@pytest.mark.parametrize("removed", ["cuda-arch", "cuda-arch-select"])
def test_removing_either_wheel_leaves_the_other_whole(tmp_path, removed):
    pytest.importorskip("hatchling")
    must(*PIP, "wheel", *OFFLINE, "-w", tmp_path, ROOT)
    wheels = {"cuda-arch": wheel("x86_64"), "cuda-arch-select": next(tmp_path.glob("*.whl"))}
    (kept,) = set(wheels) - {removed}
    pip = environment(tmp_path / "e")

    def contents():
        return {path: path.read_bytes() for path in (tmp_path / "e").rglob("*") if path.is_file()}

    must(*pip, "install", "--no-index", wheels[kept])
    alone = contents()
    must(*pip, "install", "--no-index", wheels[removed])
    assert alone.items() < contents().items()
    must(*pip, "uninstall", "-y", removed)
    assert contents() == alone


@pytest.mark.parametrize("use", ["include(CudaArchSelect)", "find_package(CudaArchSelect 1.2)"])
def test_scikit_build_core_finds_the_module(project, tmp_path, use):
    pytest.importorskip("scikit_build_core")
    must(*PIP, "install", *OFFLINE, "--target", tmp_path / "site packages", wheel("x86_64"))
    project.write(use, PROJECT, APP, "install(TARGETS app DESTINATION .)")
    backend = '[build-system]\nrequires = []\nbuild-backend = "scikit_build_core.build"'
    project.file("pyproject.toml", backend, '[project]\nname = "app"\nversion = "1"')
    env = driver("8.6", PYTHONPATH=tmp_path / "site packages", CUDACXX=nvcc())
    env["CMAKE_EXECUTABLE"] = shutil.which(CMAKE)
    done = run(*PIP, "wheel", *OFFLINE, "-w", tmp_path, project.source, env=env)
    assert done.code == 0, str(done)
    with zipfile.ZipFile(next(tmp_path.glob("app-*.whl"))) as built:
        assert images(built.extract("app", tmp_path)) == {"86-real", "86-virtual"}


def test_uvx_runs_it(tmp_path):
    uvx = [tool("uvx"), "--offline", "--cache-dir", tmp_path, "--python", sys.executable]
    assert must(*uvx, "--from", wheel("x86_64"), "cuda-arch", "--version").split()[1] == VERSION
    assert Path(must(*uvx, "--from", wheel("x86_64"), "cuda-arch", "module").strip()).is_file()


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
    must(*PIP, "install", *OFFLINE, quick, "--prefix", tmp_path / "prefix", url)
    everything_works(tmp_path / "prefix/bin/cuda-arch", tmp_path / "prefix", tmp_path)


def test_the_install_script_leaves_nothing_that_needs_the_clone(tmp_path):
    clone, prefix = copy_of_checkout(tmp_path / "a clone"), tmp_path / "a prefix"
    done = run(clone / "scripts" / "install", "a prefix", "-DCMAKE_BUILD_TYPE=Test", cwd=tmp_path)
    assert done.says("export PATH=").code == 0
    shutil.rmtree(clone)
    everything_works(prefix / "bin" / "cuda-arch", prefix, tmp_path)
