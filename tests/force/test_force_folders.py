"""Build folders over time under CUDA_ARCH_FORCE, and those that release 1.1 forced."""

import random
import re
import shlex
import shutil

import pytest
from entry.test_versions import RELEASE_1_1, current, including, release
from harness import CMAKE, INCLUDE, PROJECT, Project, driver, expand, images, nvcc, run, tool

STOP = 'if(EXISTS "${CMAKE_SOURCE_DIR}/stop")\nmessage(FATAL_ERROR stop)\nendif()'
KERNEL = '"${CMAKE_SOURCE_DIR}/kernel.cu"'
# Each way to have nvcc run, the file that it makes, and whether that keeps its PTX.
PARTS = [
    (f"add_library(plain OBJECT {KERNEL})", "kernel.cu.o", True),
    (
        'add_executable(linked "${CMAKE_SOURCE_DIR}/main.cu")\n'
        "set_property(TARGET linked PROPERTY CUDA_SEPARABLE_COMPILATION ON)",
        "cmake_device_link.o",
        False,
    ),
    (
        'find_package(CUDA)\ncuda_add_library(old "${app_SOURCE_DIR}/old.cu" OPTIONS -arch=sm_75)',
        "old_generated_old.cu.o",
        True,
    ),
    (
        "add_custom_command(OUTPUT k.fatbin COMMAND ${CMAKE_CUDA_COMPILER} -arch=sm_75 -fatbin "
        f"{KERNEL} -o k.fatbin)\nadd_custom_target(custom ALL DEPENDS k.fatbin)",
        "k.fatbin",
        True,
    ),
]
# What projects make of their compiler's path.
KEEPING = [
    'get_filename_component(bin "${CMAKE_CUDA_COMPILER}" DIRECTORY)',
    'find_program(BESIDE nvcc PATHS "${bin}" NO_DEFAULT_PATH)',
    'file(WRITE "${CMAKE_BINARY_DIR}/app.pc" "${CMAKE_CUDA_COMPILER} ${CMAKE_CUDA_FLAGS}")',
    'file(APPEND "${CMAKE_BINARY_DIR}/app.pc" " ${BESIDE}")',
    'install(FILES "${CMAKE_BINARY_DIR}/app.pc" DESTINATION .)',
]
PROBE = [
    "include(CheckCompilerFlag)",
    "check_compiler_flag(CUDA -gencode=arch=compute_20,code=sm_20 HAS_20)",
    "check_compiler_flag(CXX -Wall HAS_WALL)",
]


def child(where="child"):
    return (
        'include(ExternalProject)\nExternalProject_Add(child SOURCE_DIR "${CMAKE_SOURCE_DIR}/child"'
        f' BINARY_DIR "${{CMAKE_BINARY_DIR}}/{where}" INSTALL_COMMAND "" CMAKE_ARGS'
        " -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER} -DCMAKE_INSTALL_PREFIX=/stage)"
    )


def write_child(project):
    project.file("child/CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)", "project(c NONE)")


def entries(folder):
    """A cache without our own entries, and without its folder's name."""
    text = (folder / "CMakeCache.txt").read_text().replace(str(folder), "<build>")
    pairs = re.findall(r"^([^/#\n][^:\n]*):\w+=(.*)$", text, re.MULTILINE)
    return {name: value for name, value in pairs if not re.match("(?i)_?cuda_arch_", name)}


def stored(project):
    """All that a build has stored of its compiler."""
    prefix = project.binary / "installed"
    run(CMAKE, "--install", project.binary, "--prefix", prefix).quiet()
    files = {path.name: path.read_text() for path in prefix.iterdir()}
    return entries(project.binary) | {"child": entries(project.binary / "child"), "files": files}


@pytest.mark.parametrize(
    ("seed", "generator", "launcher"), [(1, "Ninja", "ccache"), (2, "Unix Makefiles", "")]
)
def test_any_sequence_ends_as_an_unforced_build_but_for_the_code(
    project, seed, generator, launcher
):
    chance = random.Random(seed)
    places = [[], []]
    for lines, *_ in chance.sample(PARTS, len(PARTS)):
        chance.choice(places).append(lines)
    project.file("sub/CMakeLists.txt", *places[1])
    project.file("old.cu", "__global__ void old() {}")
    write_child(project)
    start = chance.sample([INCLUDE, "project(app CXX CUDA)"], 2)
    rest = [*KEEPING, *PROBE, "set(CMAKE_CUDA_ARCHITECTURES 75)", *places[0], child()]
    project.write(*start, *rest, "add_subdirectory(sub)", STOP)
    settings = {"CMAKE_CUDA_COMPILER_LAUNCHER": launcher and tool(launcher)}

    def environment(gpu):
        return driver(gpu, CCACHE_DIR=project.source / "ccache", CMAKE_GENERATOR=generator)

    twin = Project(project.source / "twin", project.source)
    for _ in range(2):
        assert twin.configure(env=environment("8.6"), **settings).code == 0
    twin.build("--target", "child", env=environment("8.6"))
    unforced = stored(twin)

    force, gpu = True, "8.6"
    for step in ["start", *chance.sample(["switch", "switch", "gpu", "fail"], 4), "switch"]:
        force ^= step == "switch"
        if step in ("gpu", "fail"):
            gpu = chance.choice([other for other in ("8.0", "8.6", "8.9") if other != gpu])
        if step == "fail":
            failing = project.file("stop")
            assert project.configure(env=environment("9.0"), FORCE="ON").code != 0
            failing.unlink()
        done = project.configure(env=environment(gpu), FORCE=force, **settings)
        assert done.code == 0, str(done)
        project.build(env=environment(gpu))
        number = gpu.replace(".", "") if force else "75"
        for _, name, has_ptx in PARTS:
            assert images(project.output(name)) == expand(number + "-real" * (not has_ptx)), step
        probed = {"HAS_20": entries(project.binary)["HAS_20"]} if force else {}
        assert stored(project) == unforced | probed, step


def test_only_forced_tests_run_again_when_force_is_turned_off(project):
    project.write(INCLUDE, "project(app CXX CUDA)", *reversed(PROBE[1:] + PROBE[:1]), STOP)
    failing = project.file("stop")
    project.configure(env=driver("8.6"), FORCE="ON").says("HAS_20 - Success", "HAS_WALL")
    failing.unlink()
    assert (
        "HAS_WALL"
        not in project.configure(env=driver("8.6"), FORCE="OFF").says("HAS_20 - Fail").out
    )
    assert "HAS_20" not in project.configure(env=driver("8.6")).out


def forced_by_the_release(project, *lines, late=False, fails=False):
    """Builds with release 1.1, and then updates the project's copy of the module."""
    copy = project.source.parent / "copy"
    release(copy, RELEASE_1_1)
    start = [including(copy), PROJECT][:: -1 if late else 1]
    library = ["set(CMAKE_CUDA_ARCHITECTURES 75)", PARTS[0][0]]
    project.write(*start, *KEEPING, *library, *lines, STOP)
    assert project.configure("-DKEPT=1", env=driver("8.6"), FORCE="ON").code == 0
    project.build(env=driver("8.6"))
    assert "/force/" in entries(project.binary)["BESIDE"]
    if fails:
        failing = project.file("stop")
        assert project.configure(env=driver("8.6")).code != 0
        failing.unlink()
    shutil.rmtree(copy)
    current(copy)


@pytest.mark.parametrize(
    ("late", "fails", "force", "code"),
    [(False, False, "ON", "89"), (True, True, "ON", "89"), (False, True, "OFF", "75")],
)
def test_a_folder_that_the_release_forced_carries_on(project, late, fails, force, code):
    default = 'project(Gromacs NONE)\nset(GMX_CUDA_ARCHITECTURES "75;80" CACHE STRING "")'
    forced_by_the_release(project, "set(GMX_GPU_CUDA ON)", default, late=late, fails=fails)
    before = entries(project.binary)
    for _ in range(2):
        project.configure(env=driver("8.9"), FORCE=force).quiet()
        project.build(env=driver("8.9"))
        assert images(project.output("kernel.cu.o")) == expand(code)
        assert entries(project.binary) == before | {"BESIDE": nvcc(), "CMAKE_CUDA_COMPILER": nvcc()}
        assert "/force/" not in project.output("app.pc").read_text()


PRELOAD = """file(WRITE "${CMAKE_BINARY_DIR}/init.cmake"
  "set(CMAKE_CUDA_COMPILER [[${CMAKE_CUDA_COMPILER}]] CACHE FILEPATH [[]])")"""


@pytest.mark.parametrize("where", ["child", "../outside"])
def test_a_child_that_has_the_old_wrapper_stops_it(project, where):
    write_child(project)
    lines = child(where)
    if where == "child":  # its command then stays the same
        by_file = '"-C${CMAKE_BINARY_DIR}/init.cmake"'
        lines = lines.replace("-DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER}", by_file)
    forced_by_the_release(project, PRELOAD, lines)
    caches = [project.binary / where / "CMakeCache.txt"]
    caches += [project.binary / "CMakeCache.txt"] * (where == "child")
    before = [cache.read_text() for cache in caches]
    for _ in range(2):
        done = project.configure(env=driver("8.6")).refused("not-forced", "child build")
        assert [cache.read_text() for cache in caches] == before
    run(CMAKE, *shlex.split(re.search(r"cmake (-E rm .*)", done.err)[1])).quiet()
    assert project.configure(env=driver("8.6")).code == 0
    project.build(env=driver("8.6"))
    kept = entries(project.binary / where)
    assert (kept["CMAKE_CUDA_COMPILER"], kept["CMAKE_INSTALL_PREFIX"]) == (nvcc(), "/stage")
