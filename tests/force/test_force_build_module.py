"""The module beside `cuda-arch build`: where it offers the command, and under it."""

import re
import shlex

import pytest
from force.building import ONLY_86
from harness import APP, CMAKE, INCLUDE, PROJECT, driver, images, run
from tool.support import program

EXTERNAL = """include(ExternalProject)
ExternalProject_Add(inner SOURCE_DIR ${CMAKE_SOURCE_DIR}/inner BINARY_DIR inner INSTALL_COMMAND ""
  CMAKE_ARGS -DCMAKE_CUDA_ARCHITECTURES=90)"""
SELF_MADE = "add_custom_target(all_of_it ALL sh -c [[$NVCC -arch=sm_90 -c ../kernel.cu]] VERBATIM)"


def follow(done, env):
    """Runs the `cuda-arch build` that a message offers."""
    words = shlex.split(re.search(r"cuda-arch (build .*)", done.err)[1])
    built = run(program(), *(CMAKE if word == "cmake" else word for word in words), env=env)
    assert built.code == 0, str(built)


@pytest.mark.parametrize(("here", "settings"), [("8.6", {}), ("12.0", {"GPUS": "8.6"})])
def test_it_is_offered_for_an_external_project(project, here, settings):
    project.file("inner/CMakeLists.txt", "project(inner CUDA)", "add_executable(app ../main.cu)")
    project.write(INCLUDE, PROJECT, EXTERNAL)
    done = project.configure(env=driver(here), **settings).warned("not-checked")
    assert "NVCC_APPEND_FLAGS" not in done.said
    follow(done, driver(here))
    assert images(project.output("app")) == ONLY_86


def test_it_is_offered_where_force_had_no_effect(project):
    project.write(INCLUDE, "project(app NONE)", SELF_MADE)
    follow(project.configure(FORCE="ON").warned("not-forced"), driver("8.6", NVCC="nvcc"))
    assert images(project.output("kernel.o")) == ONLY_86


@pytest.mark.parametrize("place", [0, 2])
def test_a_list_that_it_replaces_is_not_refused(project, place):
    lines = [INCLUDE, PROJECT, APP]
    lines.insert(place, "set(CMAKE_CUDA_ARCHITECTURES 90)")
    project.write(*lines)
    configure = [CMAKE, "-S", project.source, "-B", project.binary]
    done = run(program(), "build", "--", *configure, env=driver("8.6"))
    done.warned("not-covered", "Under `cuda-arch build`")
    assert "will not run" not in done.said
    run(*configure, env=driver("8.6")).refused("not-covered")
