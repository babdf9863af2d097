"""Presets, toolchain files, real cross builds, and the probe on AArch64."""

import json
import os

import pytest
from harness import CMAKE, INCLUDE, ROOT, driver, example, images, need_cmake, run, script, tool

TEMPLATES = ROOT / "templates"
BOARDS = {  # a toolkit that suits, the list, and a toolkit that is too new
    "jetson-orin-jp5": ("11.4", "87", "12.2"),
    "jetson-orin-jp6": ("12.6", "87", "13.0"),
    "jetson-orin-jp7": ("13.2", "87", "14.0"),
    "jetson-thor": ("13.0", "110", "14.0"),
    "jetson-xavier": ("11.4", "72", "12.2"),
    "jetson-nano": ("10.2", "53", "11.0"),
    "grace-hopper": ("13.0", "90", "14.0"),
    "dgx-spark": ("13.0", "121", "14.0"),
}


def cross_toolkit():
    tool("aarch64-linux-gnu-g++")
    return os.environ.get("TEST_CROSS_TOOLKIT") or pytest.skip("no toolkit with Arm libraries")


def test_every_preset_is_replayed(project):
    need_cmake(3, 23)
    shipped = TEMPLATES / "CudaArchPresets.json"
    names = [preset["name"] for preset in json.loads(shipped.read_text())["configurePresets"]]
    assert names == ["native", "portable", *BOARDS]
    shown = "${CUDA_ARCH_POLICY}|${CUDA_ARCH_GPUS}|${CUDA_ARCH_DRIVER}|${CMAKE_SYSTEM_PROCESSOR}"
    project.write("project(app NONE)", f'message(STATUS "LIST={shown}")')
    project.file("CMakePresets.json", json.dumps({"version": 4, "include": [str(shipped)]}))
    for name in names:
        policy, gpus, level, cpu = run(CMAKE, "--preset", name, cwd=project.source).list.split("|")
        if name not in BOARDS:
            assert policy == name
            continue
        good, expected, too_new = BOARDS[name]
        settings = {"GPUS": gpus, "DRIVER": level, "CMAKE_SYSTEM_PROCESSOR": cpu}
        assert (cpu, script(TOOLKIT=good, **settings).list) == ("aarch64", expected)
        script(TOOLKIT=too_new, **settings).refused("driver-too-old")


def test_a_real_program_for_orin(tmp_path):
    need_cmake(3, 23)
    cross = example("cross", tmp_path)
    log = tmp_path / "calls"
    env = driver("8.6", FAKE_LOG=log, CUDA_ARCH_CROSS_TOOLKIT=cross_toolkit())
    cross.configure("--preset", "jetson-orin-jp7", env=env).quiet()
    cross.build()
    program = cross.output("cross")
    assert program.read_bytes()[18] == 183  # EM_AARCH64
    assert images(program) == {"87-real", "87-virtual"}
    assert not log.exists()


def test_a_toolkit_too_new_for_the_jetpack(tmp_path):
    settings = {"CUDA_ARCH_CROSS_TOOLKIT": cross_toolkit()}
    settings["CMAKE_TOOLCHAIN_FILE"] = TEMPLATES / "toolchains" / "jetson-orin-jp6.cmake"
    done = example("cross", tmp_path).configure(**settings)
    done.refused("driver-too-old", "JetPack", "install CUDA 12.2", "-DCUDA_ARCH_CROSS_TOOLKIT=")


def test_with_no_gpu_declared_it_is_portable_for_the_target(project):
    settings = {
        "CUDA_ARCH_CROSS_TOOLKIT": cross_toolkit(),
        "CUDA_ARCH_CROSS_CXX": tool("aarch64-linux-gnu-g++"),
        "CUDA_ARCH_CROSS_SYSROOT": "/",
        "CMAKE_TOOLCHAIN_FILE": TEMPLATES / "toolchains" / "aarch64-linux.cmake",
    }
    project.write(INCLUDE, "project(app CUDA)")
    project.configure(env=driver("8.6"), MINIMUM="10.0", **settings).quiet()
    assert project.report["architectures"] == ["100-real", "110-real", "120"]
    project.configure(env=driver("8.6"), POLICY="native").refused("no-gpu", "cross build")


def test_the_probe_on_aarch64(tmp_path):
    compiler, qemu = tool("aarch64-linux-gnu-g++"), tool("qemu-aarch64")
    program = tmp_path / "probe"
    source = ROOT / "detect" / "probe" / "probe.cpp"
    run(compiler, "-std=c++98", "-Wall", "-Wextra", "-Werror", source, "-o", program).quiet()
    for name, library in {"cuda": "libcuda.so.1", "nvml": "libnvidia-ml.so.1"}.items():
        fake = ROOT / "tests" / "fake_driver" / f"{name}.cpp"
        run(compiler, "-std=c++17", "-shared", "-fPIC", fake, "-o", tmp_path / library).quiet()

    def machine(libraries=(tmp_path,), **more):
        env = driver("8.7 Orin", "9.0 H100", cuda="12.6", libraries=libraries, **more)
        return json.loads(run(qemu, "-L", "/usr/aarch64-linux-gnu", program, env=env).out)

    assert [gpu["capability"] for gpu in machine()["gpus"]] == ["8.7", "9.0"]
    masked = machine(CUDA_VISIBLE_DEVICES=1)
    assert (masked["gpus"][0]["name"], masked["hidden"][0]["name"]) == ("H100", "Orin")
    assert masked["driver"]["cuda"] == "12.6"
    assert "libcuda.so.1" in masked["driver"]["library"]
    assert machine(FAKE_CUDA_STATUS=803, FAKE_NVML_STATUS=18)["status"] == "broken"
    assert machine(libraries=[])["status"] == "no-driver"
