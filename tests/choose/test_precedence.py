"""Whose list wins, over repeated configures, and the ways of including the module."""

import shutil

import pytest
from harness import APP, INCLUDE, MODULE, PROJECT, ROOT, SHOW, driver, images, need_cmake, toolkit

GPU = driver("8.6")
SET = 'set(CMAKE_CUDA_ARCHITECTURES "{}")'
NO_EDIT = ["CMAKE_PROJECT_INCLUDE_BEFORE", "CMAKE_PROJECT_TOP_LEVEL_INCLUDES"]
ORDERS = {"early": [INCLUDE, PROJECT], "late": [PROJECT, INCLUDE]}


@pytest.mark.parametrize("order", ORDERS)
def test_each_source_outranks_the_next(project, order):
    project.write("set(CUDA_ARCH_POLICY portable)", SET.format("75"), *ORDERS[order], SHOW)
    exported = GPU | {"CUDAARCHS": "80"}

    def check(expected, source, *arguments, **more):
        assert project.configure(*arguments, **more).quiet().says(source).list == expected

    check("80", "from CUDAARCHS", env=exported)
    check("75", "from the project's CMAKE_CUDA_ARCHITECTURES", "-UCUDAARCHS", env=GPU)
    check("86", "POLICY in the environment", env=exported | {"CUDA_ARCH_POLICY": "native"})
    check("89", "in CUDA_ARCH_GPUS", "-UCUDA_ARCH_POLICY", env=exported, GPUS="8.9")
    check("80-real", "from -DCMAKE_CUDA_ARCHITECTURES", env=exported, LIST="8.0")
    check("80-real", "from -DCMAKE_CUDA_ARCHITECTURES", env=exported)
    check("89", "in CUDA_ARCH_GPUS", "-UCMAKE_CUDA_ARCHITECTURES", env=exported)


@pytest.mark.parametrize("order", ORDERS)
def test_cmakes_default_is_nobodys_list_but_the_same_number_typed_is(project, order):
    project.write(*ORDERS[order], SHOW, minimum="3.18")
    for _ in range(2):
        assert project.configure(env=GPU).quiet().list == "86"
    cache = project.binary / "CMakeCache.txt"
    line = next(x for x in cache.read_text().splitlines() if "CUDA_ARCHITECTURES:" in x)
    cache.write_text(cache.read_text().replace(line, "CMAKE_CUDA_ARCHITECTURES:STRING=80"))
    assert project.configure(env=GPU).quiet().list == "80"
    default = line.split("=")[1]
    assert project.configure(env=GPU, LIST=default).list == default


def test_a_typed_list_survives_the_projects_cache_entry(project):
    project.write(INCLUDE, 'set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "x")', PROJECT, SHOW)
    assert project.configure(env=GPU, LIST="8.0+PTX", POLICY="native").quiet().list == "80"
    assert project.configure(env=GPU).quiet().says("from -DCMAKE").list == "80"


def test_the_projects_cache_entry_is_the_projects_list(project):
    line = 'set(CMAKE_CUDA_ARCHITECTURES "35;80" CACHE STRING "CUDA architectures")'
    project.write(line, INCLUDE, PROJECT, SHOW)
    for _ in range(2):
        assert project.configure(env=GPU).warned("unsupported-arch", "35").list == "80"


def test_cudaarchs_in_any_spelling_under_old_policies(project):
    project.write(INCLUDE, PROJECT, SHOW, minimum="3.18")
    assert project.configure(env=GPU | {"CUDAARCHS": "7.5 8.6"}).quiet().list == "75-real;86-real"
    assert project.configure(env=GPU).quiet().list == "75-real;86-real"


def test_a_hard_coded_list_loses_what_cuda_13_dropped(project):
    project.write(SET.format("52;61;75;86"), INCLUDE, PROJECT, SHOW, APP)
    done = project.configure(env=GPU, CMAKE_CUDA_COMPILER=toolkit("13."))
    assert done.warned("unsupported-arch", "52 and 61", "12.9").list == "75;86"


def test_the_projects_list_may_not_leave_a_detected_gpu_out(project):
    project.write(INCLUDE, "list(APPEND CMAKE_CUDA_ARCHITECTURES 90)", PROJECT, SHOW)
    project.configure(env=GPU).refused("not-covered", "-DCUDA_ARCH_POLICY=native")
    assert project.configure(env=GPU, POLICY="native").quiet().list == "86"


def test_a_family_target_builds(project):
    project.write(INCLUDE, PROJECT, SHOW, APP)
    settings = {"CMAKE_CUDA_COMPILER": toolkit("13."), "LIST": "100f-real", "GPUS": "10.3"}
    assert project.configure(**settings).quiet().list == "100f-real"
    assert "sm_100f" in project.build("--verbose").out


@pytest.mark.parametrize("variable", NO_EDIT)
def test_no_edit(project, variable):
    if "TOP" in variable:
        need_cmake(3, 24)
    project.file("sub/CMakeLists.txt", "project(sub CUDA)", "add_executable(app ../main.cu)")
    project.write("project(top CXX)", "add_subdirectory(sub)")
    done = project.configure(env=GPU, **{variable: MODULE}).quiet()
    assert done.out.count("building for") == 1
    project.build()
    assert images(project.output("app")) == {"86-real", "86-virtual"}


def test_no_edit_leaves_a_project_without_cuda_alone(project):
    project.write("project(plain CXX)")
    done = project.configure(CMAKE_PROJECT_INCLUDE_BEFORE=MODULE, env=driver(CUDA_ARCH_POLICY="x"))
    assert "CudaArchSelect" not in done.quiet().out
    assert list(project.binary.rglob("CudaArchSelect*")) == []


def test_twice_in_siblings_and_in_two_copies(project):
    for part in ("cmake", "detect/probe"):
        shutil.copytree(ROOT / part, project.source / "copy" / part)
    copy = 'include("${CMAKE_SOURCE_DIR}/copy/cmake/CudaArchSelect.cmake")'
    project.file("a/CMakeLists.txt", copy, INCLUDE, "enable_language(CUDA)", INCLUDE, SHOW)
    project.file("b/CMakeLists.txt", INCLUDE, "enable_language(CUDA)", SHOW)
    project.write("project(top CXX)", "add_subdirectory(a)", "add_subdirectory(b)")
    done = project.configure(env=GPU).quiet()
    assert (done.out.count("LIST=86\n"), done.out.count("building for")) == (2, 1)


def test_a_subproject_respects_its_parent_but_may_raise_the_minimum(project):
    child = ["set(CUDA_ARCH_POLICY portable)", "set(CUDA_ARCH_MINIMUM ${LOW})", INCLUDE, SHOW]
    project.file("sub/CMakeLists.txt", *child)
    project.write(INCLUDE, PROJECT, "add_subdirectory(sub)")
    assert project.configure(env=driver("7.5", "8.6")).quiet().list == "75-real;86"
    raised = project.configure("-DLOW=8.0", env=driver("7.5", "8.6"))
    assert raised.warned("below-minimum").list == "86"
    project.write(SET.format("80"), PROJECT, "add_subdirectory(sub)")
    assert project.configure(env=GPU).quiet().list == "80"


def test_a_parent_without_the_module_keeps_cmakes_default(project):
    project.file("sub/CMakeLists.txt", INCLUDE, "project(sub CUDA)")
    project.write("project(top CXX)", "add_subdirectory(sub)", "enable_language(CUDA)", SHOW, APP)
    for _ in range(2):
        assert project.configure(GPUS="8.6").quiet().list in ("52", "75")


@pytest.mark.parametrize("minimum", ["3.18", "3.22"])
def test_a_forced_cache_entry_does_not_erase_the_users_list(project, minimum):
    force = 'set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "" FORCE)'
    guarded = ["if(NOT CMAKE_CUDA_ARCHITECTURES)", force, "endif()"]
    project.write(INCLUDE, *guarded, PROJECT, SHOW, force, minimum=minimum)
    assert project.configure("-DCMAKE_CUDA_ARCHITECTURES:STRING=90a", GPUS="9.0").list == "90a"
    assert project.configure().says("from -DCMAKE_CUDA_ARCHITECTURES").list == "90a"


def test_a_setting_that_the_project_caches_is_the_projects(project):
    project.write('set(CUDA_ARCH_GPUS 8.6 CACHE STRING "GPUs")', INCLUDE, PROJECT, SHOW)
    assert project.configure(env=driver(CUDAARCHS="80")).quiet().list == "80"
    assert project.configure("-UCUDAARCHS").quiet().list == "86"
    typed = "-DCUDA_ARCH_GPUS:STRING=9.0"
    assert project.configure(typed, env=driver(CUDAARCHS="80")).quiet().list == "90"
    project.write(INCLUDE, PROJECT, "set(CUDA_ARCH_MINIMUM 8.0)")
    project.configure().warned("bad-input", "CUDA_ARCH_MINIMUM had no effect")
