"""Real configures and builds."""

import re
import shutil
from pathlib import Path

import pytest
from harness import (
    APP,
    CMAKE,
    INCLUDE,
    MODULE,
    PROJECT,
    ROOT,
    SHOW,
    driver,
    example,
    expand,
    images,
    nvcc,
    report,
    run,
    script,
    toolkit,
    toolkits,
)

POSITIONS = {
    "before": [INCLUDE, PROJECT],
    "between": ["project(app LANGUAGES CXX)", INCLUDE, "enable_language(CUDA)"],
    "after": [PROJECT, INCLUDE],
}


@pytest.mark.parametrize("position", POSITIONS)
def test_every_position_builds_exactly_the_chosen_code(project, position):
    project.write(*POSITIONS[position], SHOW, APP)
    env = driver("8.9", "7.5")
    assert project.configure(env=env).quiet().list == "75-real;89"
    project.build()
    assert images(project.output("app")) == {"75-real", "89-real", "89-virtual"}
    assert project.configure(env=env).quiet().list == "75-real;89"


def test_the_example_is_portable_without_a_gpu(tmp_path):
    hello = example("hello", tmp_path)
    hello.configure(MINIMUM="7.5").quiet().says("portable (auto, with no GPU")
    hello.build()
    assert images(hello.output("hello")) == expand(";".join(hello.report["architectures"]))
    assert {"75-real", "80-real", "86-real", "89-real", "90-real"} < images(hello.output("hello"))


def test_variants_and_no_ptx_reach_the_binary(project):
    project.write(INCLUDE, PROJECT, APP)
    project.configure(GPUS="9.0", VARIANT="specific").quiet()
    project.build()
    assert images(project.output("app")) == {"90a-real", "90-virtual"}
    project.configure(EMBED_PTX="OFF").quiet()
    project.build()
    assert images(project.output("app")) == {"90a-real"}


def test_a_reconfigure_follows_changes_and_rebuilds_nothing_otherwise(project, tmp_path):
    project.write(INCLUDE, PROJECT, SHOW, APP)
    log = tmp_path / "calls"
    project.configure(env=driver("8.6")).quiet()
    project.build()
    # Not the program: CMake 4.4 links it again after the second configure, with or without us.
    watched = [project.output(name) for name in ("main.cu.o", "probe-*", "CudaArchSelect.json")]
    stamps = [path.stat().st_mtime_ns for path in watched]
    project.configure(env=driver("8.6", FAKE_LOG=log)).quiet()
    project.build()
    assert [path.stat().st_mtime_ns for path in watched] == stamps
    assert log.read_text().split() == ["nvmlInit"]

    assert project.configure(env=driver("8.9")).list == "89"
    project.build()
    assert images(project.output("app")) == {"89-real", "89-virtual"}
    assert project.configure(env=driver()).quiet().says("last seen").list == "89"
    assert "80-real" in project.configure(env=driver("9.0"), POLICY="portable").list


def test_a_toolkit_replaced_under_its_path_is_followed(project, tmp_path):
    old, new = toolkit("12.4"), toolkit("13.")
    wrapper = tmp_path / "nvcc"
    wrapper.write_text(f'#!/bin/sh\nexec "{old}" "$@"\n')
    wrapper.chmod(0o755)
    project.write(INCLUDE, PROJECT, SHOW)
    assert project.configure(GPUS="12.0", CMAKE_CUDA_COMPILER=wrapper).list == "90-virtual"
    wrapper.write_text(f'#!/bin/sh\nexec "{new}" "$@"\n')
    assert project.configure().warned("two-toolkits", "replaced", "CUDA 12.4").list == "120"


def test_so_is_one_whose_link_was_moved(project, tmp_path):
    link = tmp_path / "cuda"
    link.symlink_to(Path(toolkit("12.4")).parents[1])
    project.write(INCLUDE, PROJECT, SHOW)
    assert (
        project.configure(GPUS="12.0", CMAKE_CUDA_COMPILER=link / "bin/nvcc").list == "90-virtual"
    )
    link.unlink()
    link.symlink_to(Path(toolkit("12.9")).parents[1])
    assert project.configure().list == "120"


def test_a_refusal_stops_the_configure_and_its_way_out_works(project):
    project.write(INCLUDE, PROJECT, SHOW, APP)
    env = driver("3.5 Tesla K40", cuda="11.4", version="470.256.02")
    done = project.configure(env=env).refused("gpu-too-old", "Tesla K40", "470.256.02", nvcc())
    done.says("install CUDA 11.4", "-DCMAKE_CUDA_COMPILER=", "-DCUDA_ARCH_POLICY=portable")
    assert done.err.count("CMake Error at") == 1
    assert "LIST=" not in done.out
    project.configure(env=env, POLICY="portable").warned("gpu-too-old")


def test_settings_come_from_flags_then_environment_then_project(project):
    project.write("set(CUDA_ARCH_GPUS 7.5)", INCLUDE, PROJECT, SHOW)
    environment = driver(CUDA_ARCH_GPUS="8.0")
    assert project.configure(env=environment).list == "80"
    assert project.configure("-UCUDA_ARCH_GPUS").list == "75"
    assert project.configure(env=environment, GPUS="8.6").list == "86"
    assert project.configure(env=environment).list == "86"


def test_the_report_is_the_json_format_and_does_not_outlive_a_refusal(project):
    project.write(INCLUDE, PROJECT)
    env = driver("8.6 RTX")
    project.configure(env=env).quiet()
    audited = {"built": [], "unchecked": [{"targets": [], "why": "no target has CUDA sources"}]}
    assert project.report == report(env=env, CMAKE_CUDA_COMPILER=nvcc()) | audited
    assert project.report["architectures"] == ["86"]
    assert project.report["gpus"][0]["verdict"] == "sass"
    for gpus, reason in (("3.0", "gpu-too-old"), ("Voodoo", "unknown-gpu")):
        project.configure(GPUS="8.6").quiet()
        project.configure(GPUS=gpus).refused(reason)
        assert not (project.binary / "CudaArchSelect.json").exists()


def test_nothing_leaks_and_the_projects_names_do_no_harm(project):
    sources = "".join(path.read_text() for path in (ROOT / "cmake").rglob("*.cmake"))
    words = sorted(set(re.findall(r"\b[a-z][a-z_]*\b", sources)) - {"before", "after"})
    names = "get_directory_property({} VARIABLES)"
    project.write(
        PROJECT,
        *(f'set({name} 1 CACHE STRING "")' for name in words),
        names.format("before"),
        INCLUDE,
        names.format("after"),
        "list(REMOVE_ITEM after before ${before})",
        'list(FILTER after EXCLUDE REGEX "^_cuda_arch_|^CMAKE_")',
        'message(STATUS "LEAKED=${after}.")',
        SHOW,
    )
    assert project.configure(env=driver("8.6")).quiet().says("LEAKED=.").list == "86"
    assert project.configure(LIST="-arch=sm_80 9.0", GPUS="8.6").quiet().list == "80;90-real"
    project.configure(GPUS="3.5").refused("gpu-too-old", "install CUDA 11.8")


def test_an_earlier_rules_override_still_runs_in_the_project_and_in_try_compile(project):
    project.file("rules.cmake", 'file(APPEND "${CMAKE_CURRENT_LIST_DIR}/seen" "${PROJECT_NAME} ")')
    project.write("set(CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA rules.cmake)", INCLUDE, PROJECT, SHOW)
    assert project.configure(GPUS="8.6").quiet().list == "86"
    assert {"app", "CMAKE_TRY_COMPILE"} <= set((project.source / "seen").read_text().split())


def test_nvcc_builds_the_probe_where_no_other_compiler_does(tmp_path):
    for name in ("c++", "g++", "clang++"):
        (tmp_path / name).symlink_to("/bin/false")
    real = "/usr/bin/g++"
    env = driver("8.6", PATH=f"{tmp_path}:/usr/bin:/bin", NVCC_PREPEND_FLAGS=f"-ccbin {real}")
    assert script(env=env, CMAKE_CUDA_COMPILER=nvcc()).list == "86"


def test_each_installed_toolkit_is_asked():
    for version, compiler in toolkits().items():
        assert report(CMAKE_CUDA_COMPILER=compiler, GPUS="8.6")["toolkit"]["version"] == version


@pytest.mark.parametrize("compiler", ["/no/such/nvcc", "/bin/true"])
def test_no_toolkit(compiler):
    script(CMAKE_CUDA_COMPILER=compiler).refused("no-toolkit", compiler, "-DCUDA_ARCH_TOOLKIT=")


def frames(done):
    """The lines of a refusal's call stack that are in the module."""
    stack = done.err.split("CMake Error")[1].split("Call Stack")[1]
    return [line for line in stack.splitlines() if "CudaArchSelect" in line]


def test_a_refusal_shows_at_most_two_frames_of_the_module(project):
    assert len(frames(script(TOOLKIT="13.0", GPUS="6.1").refused("gpu-too-old"))) <= 2
    assert len(frames(script(CMAKE_CUDA_COMPILER="/bin/true").refused("no-toolkit"))) <= 2
    project.write(INCLUDE, PROJECT)
    assert len(frames(project.configure(GPUS="Voodoo").refused("unknown-gpu"))) <= 2
    assert len(frames(project.configure(GPUS="9.0", DRIVER="11.8").refused("driver-too-old"))) <= 2
    project.write(PROJECT, INCLUDE, "set(CMAKE_CUDA_ARCHITECTURES 90)", APP)
    assert len(frames(project.configure(GPUS="8.6", DRIVER="").refused("not-covered"))) <= 2


def test_cmakes_compiler_test_sees_one_architecture(project):
    project.write(INCLUDE, PROJECT, SHOW)
    done = project.configure("--debug-trycompile", "-GUnix Makefiles", GPUS="7.5;8.0;9.0")
    assert done.list == "75-real;80-real;90"
    flags = "".join(path.read_text() for path in project.binary.rglob("flags.make"))
    assert set(re.findall(r"compute_(\d+)", flags)) == {"75"}


def test_it_works_through_a_symbolic_link(project):
    project.write("include(./Link.cmake)", PROJECT, SHOW)
    (project.source / "Link.cmake").symlink_to(MODULE)
    assert project.configure(env=driver("8.6")).quiet().list == "86"
    done = run(CMAKE, "-P", project.source / "Link.cmake", env=driver("8.6"))
    assert done.list == "86"


def test_a_copy_in_the_project_passes_cmakes_strictest_warnings(project):
    for part in ("cmake", "detect/probe", "templates"):
        shutil.copytree(ROOT / part, project.source / "copy" / part)
    commands = ["cuda_arch_target(app MINIMUM 8.0)", "cuda_arch_format(x torch)"]
    commands.append("cuda_arch_guard(app)")
    project.write("include(copy/cmake/CudaArchSelect.cmake)", PROJECT, APP, *commands)
    for settings in ({}, {}, {"GPUS": "A100"}, {"GPUS": "", "POLICY": "portable"}):
        done = project.configure(
            "--warn-uninitialized", "-Werror=dev", env=driver("8.6"), **settings
        )
        assert (done.code, "uninitialized variable" in done.said) == (0, False), str(done)


def test_the_probe_is_built_while_cmake_identifies_the_compiler(project, tmp_path):
    log, compiler = tmp_path / "log", tmp_path / "my c++"
    compiler.write_text(f'#!/bin/sh\ncat /proc/$PPID/comm >>"{log}"\nexec c++ "$@"\n')
    compiler.chmod(0o755)
    project.write(INCLUDE, PROJECT, SHOW)
    assert project.configure(env=driver("8.6", CXX=compiler)).quiet().list == "86"
    assert log.read_text().split()[0] == "sh"  # not cmake, which would wait for it

    log.unlink()
    shutil.rmtree(project.binary)
    project.configure(env=driver(CXX=compiler), GPUS="8.6").quiet()
    assert not log.exists()
