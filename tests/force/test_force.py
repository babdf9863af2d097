"""CUDA_ARCH_FORCE in projects."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest
from force.test_force_wrapper import BLEND
from harness import (
    APP,
    CMAKE,
    INCLUDE,
    PROJECT,
    clang,
    driver,
    expand,
    images,
    nvcc,
    run,
    tool,
    toolkit,
)
from project_cases import cases, replay

FIXED = "set(CMAKE_CUDA_ARCHITECTURES 75)"
LIBRARY = "add_library(app OBJECT kernel.cu)"


@cases("force")
def test_projects(case, project):
    replay(case, project)


def built(project, gpu, *arguments, **settings):
    done = project.configure("--warn-uninitialized", *arguments, env=driver(gpu), **settings)
    assert done.code == 0, str(done)
    assert not re.search(r"/CudaArchSelect\S* \(\w+\):\s+uninitialized", done.err)
    project.build(env=driver(gpu, CCACHE_DIR=project.source / "ccache"))
    return images(project.output("kernel.cu.o"))


@pytest.mark.parametrize("order", [(INCLUDE, PROJECT), (PROJECT, INCLUDE)], ids=["early", "late"])
def test_a_build_folder_follows_every_change(project, order):
    stop = 'if(EXISTS "${CMAKE_SOURCE_DIR}/stop")\nmessage(FATAL_ERROR stop)\nendif()'
    project.write(*order, FIXED, LIBRARY, stop)
    assert built(project, "8.6", "-DKEPT=1") == expand("75")
    assert built(project, "8.6", FORCE="ON") == expand("86")
    made = project.output("kernel.cu.o").stat().st_mtime_ns
    assert built(project, "8.6", CMAKE_CUDA_COMPILER=nvcc()) == expand("86")
    assert project.output("kernel.cu.o").stat().st_mtime_ns == made
    assert project.report["toolkit"]["compiler"] == nvcc()
    assert built(project, "8.9") == expand("89")
    failing = project.file("stop")
    assert project.configure(env=driver("8.9")).code != 0
    failing.unlink()
    assert built(project, "8.9", FORCE="OFF") == expand("75")
    cache = (project.binary / "CMakeCache.txt").read_text()
    assert "KEPT" in cache
    assert "/force/" not in cache


@pytest.mark.parametrize(
    "line",
    [
        "set(CMAKE_CUDA_COMPILER_LAUNCHER A=b ccache)",
        "set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE ccache)",
        """set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "true 'a' && A='b && c' ccache")""",
    ],
)
def test_ccache_sees_another_gpu_and_hits_across_folders(project, line):
    tool("ccache")
    project.write(INCLUDE, PROJECT, FIXED, line, LIBRARY)
    project.file("ccache/ccache.conf", "compiler_check = %compiler% --version")
    for folder, gpu in (("one", "8.6"), ("one", "8.9"), ("two", "8.6")):
        project.binary = project.source / folder
        assert built(project, gpu, FORCE="ON") == expand(gpu.replace(".", ""))
    counts = run("ccache", "--print-stats", env={"CCACHE_DIR": str(project.source / "ccache")})
    counts.says("direct_cache_hit 1")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "set(CMAKE_CUDA_ARCHITECTURES 90 100)"),
        ("set(CMAKE_CUDA_ARCHITECTURES 90 100)", ""),
        ('set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "")', ""),
        ("", 'set(CMAKE_CUDA_FLAGS "-gencode arch=compute_90,code=sm_90")'),
    ],
)
def test_an_emptied_kernel_stops_the_build_wherever_the_list_was_given(project, before, after):
    project.write(before, INCLUDE, PROJECT, after, LIBRARY).file("kernel.cu", BLEND)
    assert project.configure(env=driver("8.6"), FORCE="ON").code == 0
    for _ in range(2):
        done = run(CMAKE, "--build", project.binary)
        assert done.says("has a body for 90", "blend(int*)").code != 0
    assert built(project, "8.6", re.search(r"-DCUDA_ARCH_CHECK=\w+", done.said)[0]) == expand("86")
    assert project.configure(env=driver("8.6"), CHECK="error").code == 0
    assert run(CMAKE, "--build", project.binary).code != 0


@pytest.mark.parametrize(
    "line",
    [
        "set(CMAKE_CUDA_ARCHITECTURES 86 90)",
        'set(CMAKE_CUDA_FLAGS "-gencode arch=compute_90a,code=sm_90a")',
        'set(CMAKE_CUDA_FLAGS "-arch=compute_86 -code=sm_86,sm_90")',
    ],
)
def test_a_kernel_that_the_project_itself_leaves_empty_builds(project, line):
    project.write(INCLUDE, PROJECT, line, LIBRARY).file("kernel.cu", BLEND)
    assert built(project, "8.6", FORCE="ON") == expand("86")


def test_another_toolkit(project):
    old, new = (Path(toolkit(version)) for version in ("12.4", "12.9"))
    project.write(INCLUDE, PROJECT, FIXED, LIBRARY)
    link = project.source / "cuda"
    link.symlink_to(old.parents[1])
    built(project, "8.6", FORCE="ON", CMAKE_CUDA_COMPILER=link / "bin" / "nvcc")
    link.unlink()
    link.symlink_to(new.parents[1])
    built(project, "8.6")
    run(tool("cuobjdump"), "-ptx", project.output("kernel.cu.o")).says(".version 8.8")

    done = project.configure(env=driver("8.6"), CMAKE_CUDA_COMPILER=old).refused("not-forced")
    run(CMAKE, *shlex.split(re.search(r"cmake (-E rm .*)", done.err)[1])).quiet()
    assert built(project, "8.6", FORCE="ON", CMAKE_CUDA_COMPILER=old) == expand("86")
    run(tool("cuobjdump"), "-ptx", project.output("kernel.cu.o")).says(".version 8.4")


def test_no_variable_or_property_names_the_wrapper(project):
    project.file(
        "look.cmake",
        "get_cmake_property(names VARIABLES)",
        'list(FILTER names EXCLUDE REGEX "^(CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA|_override|seen)$")',
        "get_target_property(launcher app CUDA_COMPILER_LAUNCHER)",
        "foreach(name IN LISTS names ITEMS launcher)",
        '  if("${${name}}" MATCHES "CudaArchSelect/[f]orce|D_CUDA_ARCH_[L]IST")',
        '    message(FATAL_ERROR "${name} is ${${name}}")',
        "  endif()",
        "endforeach()",
    )
    look = 'include("${CMAKE_SOURCE_DIR}/look.cmake")'
    project.file("sub/CMakeLists.txt", "add_library(sub ../kernel.cu)", look)
    finds = ["find_package(CUDA)", "find_package(CUDAToolkit)"]
    later = f"cmake_language(DEFER CALL {look[:-1].replace('(', ' ', 1)})"
    project.write(
        INCLUDE, "project(app CXX CUDA)", *finds, APP, "add_subdirectory(sub)", look, later
    )
    project.configure(env=driver("8.6"), FORCE="ON").quiet().says("2 targets are built for 86")


@pytest.mark.parametrize("minimum", ["3.5", "3.22"])
@pytest.mark.parametrize("wrapped", ["never", "before", "after"])
def test_other_custom_commands_are_as_without_force(project, minimum, wrapped):
    wrap = "function(add_custom_target)\n_add_custom_target(${ARGV} COMMENT ours)\nendfunction()"
    project.file(
        "sub/CMakeLists.txt",
        f"cmake_minimum_required(VERSION {minimum})",
        r"""add_custom_command(OUTPUT a COMMAND echo "b;c" "" [[${d} \ "]] "e[" nvcc VERBATIM)""",
        "add_custom_command(OUTPUT b COMMAND touch b DEPENDS a DEPFILE b.d)",
        "add_custom_target(t ALL true DEPENDS b)",
        "add_custom_command(TARGET t COMMAND cd .. && true)",
        "cmake_policy(GET CMP0116 state)",
        'message(STATUS "LIST=${state}")',
    )
    lines = [wrap * (wrapped == "before"), INCLUDE, wrap * (wrapped == "after")]
    project.write(*lines, "project(app NONE)", "add_subdirectory(sub)")
    seen = []
    for force in ("OFF", "ON"):
        done = project.configure("-GNinja", FORCE=force)
        steps = json.loads(run(tool("ninja"), "-C", project.binary, "-t", "compdb").out)
        steps = {(step["output"], step["command"]) for step in steps if step["command"]}
        warnings = done.err.count("Warning") - len(done.reasons)
        seen.append((done.list, steps, warnings))
    assert seen[0] == seen[1]


@pytest.mark.parametrize("hook", ["_cuda_arch_after_file", "_cuda_arch_force_find_cuda"])
def test_a_lost_hook_is_never_a_pass(project, hook):
    library = ["set(CMAKE_CUDA_ARCHITECTURES 90)", "add_library(sub ../kernel.cu)"]
    if "find" in hook:
        library = ["cuda_add_library(sub ../kernel.cu OPTIONS -arch=sm_90)"]
    project.file("sub/CMakeLists.txt", *library)
    lose = f"function({hook})\nendfunction()"
    project.write(
        INCLUDE, lose, "project(app CXX CUDA)", "find_package(CUDA)", "add_subdirectory(sub)"
    )
    project.configure(env=driver("8.6"), FORCE="ON").refused("not-covered", "[not-forced]")


def test_an_option_from_a_preload_file_is_overruled_for_one_configure_at_a_time(project):
    preset = project.file("preset.cmake", 'set(Kokkos_ARCH_PASCAL60 ON CACHE BOOL "" FORCE)')
    project.file(
        "lib/CMakeLists.txt",
        "project(Kokkos NONE)",
        "set(KOKKOS_CXX_COMPILER_ID NVIDIA)",
        'option(Kokkos_ARCH_AMPERE86 "" OFF)',
        'message(STATUS "LIST=${Kokkos_ARCH_PASCAL60};${Kokkos_ARCH_AMPERE86}")',
    )
    project.write(INCLUDE, "project(app NONE)", "add_subdirectory(lib)")
    env = driver("8.6")
    first = project.configure("-C", preset, "-DKokkos_ENABLE_CUDA=ON", env=env, FORCE="ON")
    assert [first.list, project.configure(env=env).list] == ["OFF;ON"] * 2
    assert project.configure(env=env, FORCE="OFF").list == "ON;OFF"


def test_a_projects_cached_default_is_refused_with_a_fix(project):
    default = 'set(COMPUTE_CAPABILITY "75;80" CACHE STRING "")'
    show = 'message(STATUS "LIST=${COMPUTE_CAPABILITY}")'
    project.write(INCLUDE, "project(bitsandbytes CUDA)", default, show, APP)
    env = driver("8.6")
    assert project.configure(env=env).list == "75;80"
    project.configure(env=env, FORCE="ON").refused("not-forced", "-UCOMPUTE_CAPABILITY")
    assert project.configure("-UCOMPUTE_CAPABILITY", env=env).list == "86"
    assert project.configure("-DCOMPUTE_CAPABILITY=80", env=env).list == "80"
    assert project.configure(env=env).list == "80"


def test_clang_is_refused(project):
    settings, env = clang()
    project.write(INCLUDE, PROJECT, APP)
    project.configure(env=env, FORCE="ON", **settings).refused("not-forced", "only with nvcc")


def test_visual_studio_is_refused(project):
    project.write('set(CMAKE_GENERATOR "Visual Studio 17 2022")', INCLUDE)
    project.configure(FORCE="ON").refused("not-forced", "-G Ninja")


def test_nothing_is_loaded_without_it(project):
    project.write(INCLUDE, PROJECT).configure(env=driver("8.6")).quiet()
    assert "entry/Enabling" in project.loaded()
    assert not re.search("Force|Wrapper|Known", project.loaded())
    assert not os.path.exists(project.binary / "CMakeFiles" / "CudaArchSelect" / "force")
