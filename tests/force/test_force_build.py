"""`cuda-arch build`: what each nvcc call gets."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from force.building import (
    ONLY_86,
    codes_in,
    compile_c,
    faulted,
    fine,
    kernel,
    line,
    makefile,
    stand_in,
    under,
)
from harness import CMAKE, ROOT, driver, expand, images, nvcc, run, tool, toolkit, toolkits
from tool.support import program, refused, unpacked

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
GUARDED = "__global__ void blend(int* p) {\n#if __CUDA_ARCH__ >= 800\n*p = 1;\n#endif\n}\n"


def native_cases():
    """The module's cases that use only what `build` can be told."""
    for text in (ROOT / "tests" / "cases" / "choosing.jsonl").read_text().splitlines():
        case = json.loads(text)
        known = {"TOOLKIT", "GPUS", "DRIVER", "CHECK"}
        if set(case["set"]) <= known and "env" not in case and case.get("error") != "bad-input":
            yield case


def test_the_list_is_the_modules():
    compiler = stand_in()
    cases = list(native_cases())
    assert len(cases) > 40
    for case in cases:
        settings = case["set"]
        gpus = re.split(
            r"[;,]|(?<=\d)\s+(?=\d)", settings["GPUS"].replace('"', "").strip("\ufeff;")
        )
        variables = {"RELEASE": settings["TOOLKIT"], "CUDA_ARCH_CHECK": settings.get("CHECK", "")}
        done = under(compiler, "-c", "a.cu", gpus=gpus, level=settings.get("DRIVER"), **variables)
        if "error" in case:
            assert (done.code, done.out) == (1, ""), f"{case}\n{done}"
            done.says(f"[{case['error']}]", "To fix")
        else:
            assert (done.code, codes_in(done)) == (0, expand(case["list"])), f"{case}\n{done}"
            done.says(f"1 nvcc call built for {case['list']},")
        if "warning" in case:
            done.says("Warning: ", f"[{case['warning']}]", "To fix")
    thor = {"gpus": ["Jetson AGX Thor"], "level": None}
    assert codes_in(under(compiler, "a.cu", RELEASE="12.9", **thor)) == expand("101")
    assert codes_in(under(compiler, "a.cu", RELEASE="13.0", **thor)) == expand("110")


def test_a_display_card_that_the_toolkit_has_dropped_is_skipped():
    done = run(*line(stand_in(), "a.cu", gpus=[], level=None), env=driver("6.1", "8.9"))
    assert codes_in(fine(done, "Warning: CUDA 13.0 cannot build for Fake GPU (6.1)")) == expand(
        "89"
    )


def test_variants_follow_the_rules_of_force():
    compiler = stand_in()
    family = ["-gencode=arch=compute_100f,code=sm_100f", "-gencode=arch=compute_80,code=sm_80"]
    assert codes_in(under(compiler, *family, "a.cu", gpus=["10.3"])) == {"100f-real"}
    done = under(compiler, "-arch=sm_90a", "a.cu")
    assert fine(done, "1 nvcc call was left alone, as it is only for 90a").out.split()[1:] == [
        "-arch=sm_90a",
        "a.cu",
    ]


def test_every_toolkit_gets_the_list_that_suits_it():
    kernel("a.cu")
    Path("flags").write_text("-gencode arch=compute_30,code=sm_30")
    for version, compiler in toolkits().items():
        command = [compiler, "-optf", "flags", "-c", "a.cu"]
        fine(under(*command, gpus=["12.0"], NVCC_APPEND_FLAGS="-arch=sm_20"))
        known = tuple(map(int, version.split("."))) >= (12, 8)
        assert images("a.o") == (expand("120") if known else {"90-virtual"}), version


def test_nvcc_is_found_behind_any_name():
    real = stand_in("a toolkit/bin/nvcc.real")
    real.with_name("nvcc.profile").touch()
    script = real.with_name("nvcc")
    script.write_text(f'#!/bin/sh\nexec "{real}" -arch=sm_52 "$@"\n')
    script.chmod(0o755)
    Path("cc").symlink_to(stand_in())
    for command in [script], ["./cc"], ["bash", "-c", 'exec -a other ./cc "$@"', "-"]:
        assert codes_in(fine(under(*command, "a.cu"), "1 nvcc call")) == ONLY_86
    assert under("bash", "-c", "exec -a other ./cc a.cu").out.startswith("other\n")
    assert codes_in(under(stand_in("nvcc_test"), "a.cu")) == set()
    stranger = compile_c("other/nvcc", "int main(int count, char** words) { return count; }")
    assert under(stranger, "a", "b.cu").says("does not print nvcc's version").code == 3


def test_an_external_project_is_reached():
    kernel("part/main.cu", main=True)
    start = "cmake_minimum_required(VERSION 3.22)\n"
    Path("part/CMakeLists.txt").write_text(
        f"{start}set(CMAKE_CUDA_ARCHITECTURES 30)\nproject(part CUDA)\nadd_executable(app main.cu)"
    )
    Path("CMakeLists.txt").write_text(
        f"{start}project(top NONE)\ninclude(ExternalProject)\nExternalProject_Add(part "
        'SOURCE_DIR ${CMAKE_SOURCE_DIR}/part BINARY_DIR inner INSTALL_COMMAND "")'
    )
    run(CMAKE, "-S.", "-Bb")
    fine(under(CMAKE, "--build", "b", CUDACXX=nvcc()), "b/inner/app loads on 8.6")
    assert images("b/inner/app") == ONLY_86


def test_an_emptied_kernel_stops_the_build():
    Path("a.cu").write_text(GUARDED)
    command = [nvcc(), "-arch=sm_80", "-c", "a.cu", "-o", "a.o"]
    faulted(under(*command, gpus=["7.5"]), "blend(int*)", "CUDA_ARCH_CHECK=warn", "was stopped")
    assert not Path("a.o").exists()
    faulted(under(*command[:-2], gpus=["7.5"]), "blend(int*)")
    piped = ["sh", "-c", '"$0" -arch=sm_80 -x cu -c - -o a.o <a.cu', nvcc()]
    faulted(under(*piped, gpus=["7.5"]), "blend(int*)")
    faulted(under(*command, "-objtemp", gpus=["7.5"]), "blend(int*)")
    assert os.listdir() == ["a.cu"]
    hidden = ["sh", "-c", '"$@" 2>/dev/null || true', "-", *command]
    faulted(under(*hidden, gpus=["7.5"]), "a kernel that does nothing on 7.5")
    assert under(*hidden, gpus=["7.5"], CUDA_ARCH_CHECK="Warn").says("let through").code == 0
    assert images("a.o") == expand("75")
    refused(under("true", CUDA_ARCH_CHECK="off"), "must be error or warn")


def test_the_advice_for_a_toolkit_that_does_not_suit_works():
    kernel("a.cu")
    Path("home").mkdir()
    Path("home/cuda-12.4").symlink_to(Path(toolkit("12.4")).parent.parent)
    path = f"{Path(toolkit('13')).parent}:/usr/bin:/bin"
    command = ["nvcc", "-c", "a.cu"]
    done = under(*command, gpus=["6.1"], level="12.4", PATH=path, HOME=Path("home").absolute())
    export = re.search(r"export CUDA_HOME.*", faulted(done, "[gpu-too-old]", "is installed").err)[0]
    again = line(*command, gpus=["6.1"], level="12.4")
    fine(run("sh", "-c", f'{export}; "$@"', "-", *again, env=driver(PATH=path)))
    assert images("a.o") == expand("61")
    # A configure script that goes on without CUDA does not make it a success.
    probe = ["sh", "-c", "nvcc -c a.cu 2>/dev/null || true"]
    faulted(under(*probe, level="12.4", PATH=path), "[driver-too-old]", "update the driver to 580")


@pytest.mark.parametrize(
    ("gpus", "given", "expected"),
    [
        (["8.6"], "7.0;9.0a", "8.6+PTX"),
        (["9.0", "7.5"], "8.0 9.0a+PTX", "7.5;9.0a+PTX"),
        (["8.8", "10.1"], "", "8.6;10.0+PTX"),
    ],
)
def test_pytorch_is_told(gpus, given, expected):
    done = under("printenv", "TORCH_CUDA_ARCH_LIST", gpus=gpus, TORCH_CUDA_ARCH_LIST=given)
    assert done.out.strip() == expected


def test_a_copy_in_a_folder_with_spaces_forces_a_makefile():
    for name in "my tools", "my cache", "my temp":
        Path(name).mkdir()
    copy = Path(shutil.copy(program(), "my tools")).absolute()
    kernel("a.cu")
    Path("flags").write_text("-gencode arch=compute_30,code=sm_30")
    makefile(("a.o: a.cu", "NVCC -optf flags -arch=sm_90 -c a.cu"))
    places = {"XDG_CACHE_HOME": Path("my cache").absolute(), "TMPDIR": Path("my temp").absolute()}
    fine(run(copy, *line("make")[1:], env=driver(**places)), "in place of 30;90")
    assert images("a.o") == ONLY_86
    assert os.listdir("my temp") == []


def test_it_works_on_arm(tmp_path):
    """In a namespace of its own, in which the kernel hands Arm programs to qemu."""
    arm = unpacked("aarch64", tmp_path)
    relay = f'#include <unistd.h>\nint main(int n, char** w) {{ execv(w[0] = "{nvcc()}", w); }}'
    compiler = compile_c("arm/nvcc", relay, compiler="aarch64-linux-gnu-gcc")
    magic = r"\x7fELF\x02\x01\x01" + r"\x00" * 9 + r"\x02\x00\xb7\x00"
    mask = r"\xff" * 7 + r"\x00" + r"\xff" * 8 + r"\xfe\xff\xff\xff"
    rule = f":arm:M::{magic}:{mask}:{tool('qemu-aarch64')}:"
    script = 'mount -t binfmt_misc none formats && printf %s "$0" >formats/register && exec "$@"'
    inside = [tool("unshare"), "-Urm", "sh", "-c", script, rule]
    Path("formats").mkdir()
    if run(*inside, "true").code:
        pytest.skip("needs user namespaces, and Linux 6.7 for their binfmt_misc")
    kernel("a.cu")
    command = line("sh", "-c", f"{compiler} -arch=sm_30 -c a.cu")[1:]
    env = driver(QEMU_LD_PREFIX="/usr/aarch64-linux-gnu")
    assert "ERROR" not in fine(run(*inside, arm, *command, env=env), "1 nvcc call built for 86").err
    assert images("a.o") == ONLY_86
