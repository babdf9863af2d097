"""Clang 20 and later, which embed PTX only when told to."""

import pytest
from harness import APP, INCLUDE, PROJECT, clang, expand, images


@pytest.mark.parametrize("start", [(INCLUDE, PROJECT), (PROJECT, INCLUDE)], ids=["early", "late"])
def test_clang_21_embeds_the_ptx_of_each_list(project, start):
    settings, env = clang(21)
    project.write(
        *start,
        INCLUDE,
        'set(CMAKE_CUDA_FLAGS "-Wno-unknown-cuda-version -Werror")',
        APP,
        "add_subdirectory(own)",
    )
    project.file(
        "own/CMakeLists.txt",
        "add_library(own ../kernel.cu)",
        'set_property(TARGET own PROPERTY CUDA_ARCHITECTURES "75;86-real")',
        "if(CMAKE_VERSION VERSION_LESS 4.5) # from then on, CMake's own flag trips -Werror here",
        "  add_library(text OBJECT ../kernel.cu)",
        "  set_target_properties(text PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 75)",
        "endif()",
    )
    assert project.configure(env=env, GPUS="7.5;8.6", **settings).code == 0
    project.build(env=env)
    assert images(project.output("app")) == expand("75-real;86")
    assert images(project.output("libown.a")) == expand("75;86-real")
