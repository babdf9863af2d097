"""What `cuda-arch build` says in the end, and which files it judges."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from force.building import (
    ONLY_86,
    faulted,
    fine,
    follow_advice,
    kernel,
    line,
    makefile,
    stand_in,
    under,
)
from harness import CMAKE, expand, images, nvcc, tool, toolkit
from tool.support import build, cuda_arch, host, must

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


@pytest.fixture
def misfit(tmp_path_factory):
    """A library for 9.0, in a folder that no run looks at."""
    return host(tmp_path_factory.mktemp("elsewhere") / "libk.so", 90, "-shared")


def shell(script, **more):
    return under("sh", "-ec", script, **more)


def test_only_calls_that_compile_device_code_are_counted():
    compiler = stand_in()
    calls = ["--version", "-M a.cu", "-E a.cu", "a.o -o app", "-c host.cpp"]
    fine(
        shell("; ".join(f"{compiler} {call}" for call in calls)), "no nvcc call was seen to compile"
    )
    calls += [
        "-arch=sm_50 -c a.cu",
        "-x cu -arch=native a.cpp",
        "-x cu -",
        "--ptx a.cu",
        "-arch=sm_90a a.cu",
    ]
    assert shell("; ".join(f"{compiler} {call}" for call in calls)).err.splitlines() == [
        "cuda-arch: 3 nvcc calls built for 86, in place of native or all;50",
        "           1 built for 86-virtual, in place of nvcc's default",
        "           1 was left alone, as it is only for 90a",
    ]
    assert "built" not in shell(f"{compiler} a.cu; false").says("1 nvcc call was set to 86").err


@pytest.mark.parametrize("builder", ["make", "ninja", "cmake"])
def test_an_old_object_is_named_with_the_command_that_rebuilds_it(builder):
    """It is for 8.6, which `check` would take for kernels that specialise those for 8.0."""
    kernel("a b/main.cu", main=True)
    kernel("a b/old.cu")
    makefile(
        ("app: main.o old.o", "NVCC $^ -o $@"),
        ("%.o: %.cu", "NVCC -arch=sm_86 -c $<"),
        folder="a b",
    )
    Path("a b/CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nset(CMAKE_CUDA_ARCHITECTURES 86-real)\n"
        "project(app CUDA)\nadd_executable(app main.cu old.cu)"
    )
    command = [CMAKE, "--build", "a b"] if builder == "cmake" else [tool(builder), "-C", "a b"]
    if builder != "make":
        must(CMAKE, "-GNinja", "-S", "a b", "-B", "a b", f"-DCMAKE_CUDA_COMPILER={nvcc()}")
    must(*command)
    done = under(*command, gpus=["8.0"])
    faulted(done, "no nvcc call was seen", "a b/app dates from an earlier build, and will not load")
    Path("a b/main.cu").touch()
    done = faulted(under(*command, gpus=["8.0"]), "a b/app has code that does not load on 8.0")
    assert "old." in done.says("old_kernel(int*)").err.split("Not rebuilt")[1].splitlines()[0]
    fine(follow_advice(done, "build afresh: "), "a b/app loads on 8.0")
    assert images("a b/app") == expand("80")


def test_code_that_was_left_alone_is_no_fault_beside_code_that_loads():
    kernel("main.cu", main=True)
    kernel("hopper.cu")
    makefile(
        ("app: main.o hopper.o", "NVCC $^ -o $@"),
        ("only.so: hopper.o", "NVCC -shared $^ -o $@"),
        ("hopper.o: hopper.cu", "NVCC -arch=sm_90a -Xcompiler -fPIC -c $<"),
        ("main.o: main.cu", "NVCC -arch=sm_80 -c $<"),
    )
    done = fine(under("make", "app", "only.so"), "app loads on 8.6", "only.so has code only for")
    assert "Part of" not in done.err
    Path("app").unlink()
    fine(under("make", "app"), "Part of app is only for sm_90a")
    Path("only.so").unlink()
    faulted(
        under("make", "only.so"), "only.so has code that does not load", "turn on the project's"
    )


def test_a_copied_library_is_judged_as_check_would(tmp_path_factory):
    """Its kernels for 8.6 specialise those for 8.0, as far as anyone can tell."""
    folder = tmp_path_factory.mktemp("elsewhere")
    parts = [
        build(folder / f"{name}.o", entry, "-c", "-Xcompiler=-fPIC")
        for name, entry in [("general", "80-real"), ("special", "86-real")]
    ]
    must(nvcc(), "-shared", *parts, "-o", folder / "libk.so")
    fine(under("cp", folder / "libk.so", ".", gpus=["8.0"]), "libk.so loads on 8.0")


def test_a_step_that_escapes_the_hook_is_found_out():
    kernel("a.cu")
    kernel("b.cu")
    compiler = shlex.quote(nvcc())
    done = shell(f'{compiler} -c a.cu; env -i PATH="$PATH" {compiler} -arch=sm_90 -c b.cu')
    faulted(done, "1 nvcc call built", "b.o has code that does not load", "clears the environment")
    assert images("a.o") == ONLY_86
    fine(under("env", "-i", "true"), "no nvcc call was seen", "Under env -i")
    fine(under("true"), "no nvcc call was seen", "nothing was out of date")


def test_outputs_are_found_wherever_the_build_works(tmp_path, misfit):
    compiler = stand_in()
    for name in "here/.libs", "there/src", "there/bin", "scratch/objects", "stage":
        Path(name).mkdir(parents=True)
    Path("here/build").symlink_to(tmp_path / "scratch")
    scripts = {
        ".libs/a.so": f"cp -p {misfit} .libs/a.so",
        "there/bin/app": f"cd ../there; (cd src; {compiler} a.cu; true); cp {misfit} bin/app",
        "scratch/app": f"{compiler} a.cu -o build/objects/a.o; cp {misfit} build/app",
        "lib.a": f"ar rc lib.a {misfit}",
    }
    for output, script in scripts.items():
        faulted(shell(script, cwd="here"), f"{output} has code that does not load on 8.6")
    faulted(under("cp", misfit, "../stage", cwd="here"), "stage/libk.so has code")
    assert shell(f"cp {misfit} w.so", CUDA_ARCH_CHECK="warn").says("Warning: w.so has").code == 0


def test_a_program_is_found_wherever_the_linker_puts_it():
    for name in "src", "obj", "bin":
        Path(name).mkdir()
    host(Path("obj/old.o").absolute(), 90, "-c")
    done = under("g++", "-shared", "../obj/old.o", "-o", "../bin/libnccl.so.2", cwd="src")
    faulted(done, "bin/libnccl.so.2 has code that does not load")


def test_an_old_library_that_a_new_program_needs_is_a_fault(misfit):
    Path("main.cpp").write_text("int main() {}")
    done = under("g++", "main.cpp", "-Wl,--no-as-needed", misfit, "-o", "app")
    faulted(done, "libk.so has code that does not load", "Needed by app", "built apart")


def test_old_objects_are_named_where_nothing_is_linked():
    kernel("a.cu")
    host(Path("old.o").absolute(), 90, "-c")
    makefile(("a.o: a.cu", "NVCC -c a.cu"))
    fine(under("make"), "1 nvcc call built", "Note: old.o dates from an earlier build")
    Path("old.o").unlink()
    assert "afresh" not in fine(under("make"), "a.o loads already").err
    makefile(("a.o: a.cu", "NVCC -c a.cu"), ("clean:", "true"))
    assert "afresh" not in fine(under("make", "clean", gpus=["7.5"])).err
    faulted(under("make", gpus=["7.5"]), "a.o dates from an earlier build", "make -B")


def test_device_files_and_wheels_are_judged(misfit):
    kernel("a.cu")
    fine(under(nvcc(), "-cubin", "a.cu", gpus=["7.5", "9.0"]), "a.cubin is only for sm_75")
    escaped = ["env", "-u", "LD_PRELOAD", nvcc(), "-arch=sm_90", "-fatbin", "a.cu"]
    faulted(under(*escaped), "a.fatbin has code that does not load")
    fine(under("true"), "a.fatbin dates from an earlier build")
    faulted(under(toolkit("12.9"), "-ptx", "a.cu", level="12.4"), "a.ptx has", "[ptx-too-new]")
    fine(under(toolkit("12.9"), "--keep", "-c", "a.cu", level="12.4"))
    pack = [sys.executable, "-m", "zipfile", "-c"]
    faulted(under(*pack, "a-1-py3-none-linux_x86_64.whl", misfit), "libk.so) has code")
    fine(under(*pack, "b-1-py3-none-manylinux1_x86_64.whl", misfit))


def test_the_advice_cleans_a_build_within_the_build():
    kernel("inner/main.cu", main=True)
    Path("inner/CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nset(CMAKE_CUDA_ARCHITECTURES 90)\n"
        "project(app CUDA)\nadd_executable(app main.cu)"
    )
    must(CMAKE, "-GNinja", "-Sinner", "-Binner/b", f"-DCMAKE_CUDA_COMPILER={nvcc()}")
    makefile(("all:", "ninja -C inner/b"))
    must("make")
    done = faulted(under("make", "-B"), "inner/b/app dates from an earlier build")
    assert "-B -B" not in done.err
    fine(follow_advice(done, "build afresh: "), "inner/b/app loads on 8.6")


def test_pip_is_told_to_drop_the_old_build_folder(misfit):
    Path("p/build").mkdir(parents=True)
    Path("p/setup.py").touch()
    done = under("sh", "-c", f"cp {misfit} p", "pip", "install", "p")
    faulted(done, "To fix: delete the folder p/build, and run this again")


def test_files_that_it_did_not_write_are_no_fault(misfit):
    shutil.copy(misfit, "before.so")
    Path("other").mkdir()
    shutil.copy(misfit, "other")
    fine(under("chmod", "-R", "go+rX", "."), "date from an earlier build")
    Path("docs").mkdir()
    makefile(("all:", "true"), folder="docs")
    assert "earlier build" not in fine(under("make", "-C", "docs")).err
    makefile(("all:", f"cp {misfit} ../other/by-someone-else.so"), folder="docs")
    fine(under("make", "-C", "docs"))
    makefile(("all:", "true"), folder="docs")
    good = host(Path("seed/libgood.so").absolute(), 80, "-shared")
    done = fine(shell(f"{stand_in()} a.cu; cp {good} new.so"), "new.so loads", "before.so dates")
    assert "other" not in done.err
    fine(under("make", "-f", "docs/Makefile"), "Note: ")  # as new.so loads
    fine(shell(f"head -c 200 {misfit} >cut.so"), "cut.so was not judged")


@pytest.mark.parametrize("site", ["target", "../venv/lib/python3.11/site-packages"])
def test_of_python_packages_only_those_built_here_are_judged(tmp_path, misfit, site):
    Path("project").mkdir()

    def install(name, tag):
        info = f"{site}/{name}-1.dist-info"
        script = f"mkdir -p {info}; cp {misfit} {site}/{name}.so; echo {name}.so,, >{info}/RECORD"
        script += f"; echo Tag: py3-none-{tag} >{info}/WHEEL"
        return shell(script, cwd="project", VIRTUAL_ENV=tmp_path / "venv")

    fine(install("public", "manylinux_2_28_x86_64"), "downloaded wheels (public)", "cuda-arch env")
    faulted(install("own", "linux_x86_64"), "own.so has code that does not load")


def test_two_builds_in_one_folder_do_not_blame_each_other(misfit):
    os.mkfifo("wrote")
    os.mkfifo("started")
    other = line("sh", "-c", f"read x <started; cp {misfit} b.so; echo >wrote", gpus=["9.0"])
    with subprocess.Popen(other) as process:
        fine(shell("echo >started; read x <wrote"), "b.so was not judged: another")
        assert process.wait() == 0
    faulted(shell(f"cp {misfit} b.so"))


def test_names_from_the_build_stay_text(misfit):
    name = "a\x1b[2J\n\\n"
    Path(name).mkdir()
    done = under("sh", "-c", f'cd "$0"; {stand_in()} a.cu; cp {misfit} k.so', name)
    assert "\x1b" not in faulted(done, "1 nvcc call built", "a?[2J?\\n/k.so").err


def test_a_command_that_empties_the_temporary_folder_gets_no_count(tmp_path):
    Path("temp").mkdir()
    done = shell(f"{stand_in()} a.cu; rm -r temp/*", TMPDIR=tmp_path / "temp")
    assert "built for" not in done.says("cannot be counted").err


def test_check_offers_the_command(misfit):
    done = cuda_arch("check", misfit, "--gpu", "8.6", "--gpu", "T4")
    done.says("`cuda-arch build --gpu 8.6 --gpu 7.5 --`")
    nvidias = shutil.copy(misfit, "libcublas.so.13")
    assert "cuda-arch build" not in cuda_arch("check", nvidias, "--gpu", "8.6").out
    assert "cuda-arch build" not in cuda_arch("check", misfit, "--gpu=3.0", "--gpu=12.0").out
