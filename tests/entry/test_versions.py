"""Other versions of the module: beside this one in a build, and in what users have stored."""

import re
import shutil

import pytest
from harness import APP, CMAKE, INCLUDE, PROJECT, ROOT, SHOW, driver, images, run, script, tool

RELEASE_1_0 = "6b793f3"
RELEASE_1_1 = "7d8f963"
PARTS = ["cmake", "detect/force", "detect/probe", "templates"]
GPU = driver("8.6")


def release(folder, commit=RELEASE_1_1):
    folder.mkdir(parents=True)
    archive = folder / "release.tar"
    if (
        run(
            tool("git"),
            "-C",
            ROOT,
            "archive",
            "-o",
            archive,
            commit,
            "cmake",
            "detect",
            "templates",
        ).code
        != 0
    ):
        pytest.skip("the release is not in this checkout's history")
    run(CMAKE, "-E", "tar", "xf", archive, cwd=folder).quiet()


def current(folder):
    for part in PARTS:
        shutil.copytree(ROOT / part, folder / part)


def future(folder):
    """This version, with every private name changed but those that must not."""
    current(folder)
    frozen = "enter"
    for path in folder.rglob("*.cmake"):
        path.write_text(re.sub(rf"\b_cuda_arch_(?!({frozen})\b)", "_future_", path.read_text()))


def including(folder):
    return f'include("{folder}/cmake/CudaArchSelect.cmake")'


@pytest.mark.parametrize("other", [release, future])
@pytest.mark.parametrize("first", ["this", "other"])
def test_two_versions_work_together(project, tmp_path, other, first):
    other(tmp_path / "other")
    outer, inner = INCLUDE, including(tmp_path / "other")
    if first == "other":
        outer, inner = inner, outer
    library = ["add_library(lib ../kernel.cu)", "cuda_arch_target(lib SUPPORTS 80)"]
    project.file("early/CMakeLists.txt", inner, "enable_language(CUDA)", SHOW, *library)
    project.file("late/CMakeLists.txt", "set(CUDA_ARCH_MINIMUM 8.0)", inner, SHOW)
    lines = [outer, "project(app CXX)", "add_subdirectory(early)", "enable_language(CUDA)"]
    lines += ["add_subdirectory(late)", APP]
    assert project.write(*lines).configure(env=GPU).quiet().out.count("LIST=86\n") == 2
    overridden = "set_property(TARGET app PROPERTY CUDA_ARCHITECTURES 90)"
    project.write(*lines, overridden).configure(env=GPU).refused("not-covered", "app")


@pytest.mark.parametrize("commit", [RELEASE_1_0, RELEASE_1_1])
def test_a_build_folder_of_a_release_goes_on(project, tmp_path, commit):
    copy = tmp_path / "copy"
    release(copy, commit)
    project.write(including(copy), PROJECT, SHOW, APP)
    assert project.configure(env=driver("7.5", "8.6"), VARIANT="specific").list == "75-real;86"
    project.build()
    stamp = project.output("main.cu.o").stat().st_mtime_ns

    shutil.rmtree(copy)
    current(copy)
    project.build(env=driver()).says("building for 75-real;86", "last seen")
    assert project.output("main.cu.o").stat().st_mtime_ns == stamp
    assert images(project.output("app")) == {"75-real", "86-real", "86-virtual"}
    assert project.configure(env=driver("9.0")).quiet().list == "90a-real;90-virtual"


@pytest.mark.parametrize("commit", [RELEASE_1_0, RELEASE_1_1])
def test_a_machine_file_of_a_release_is_read(tmp_path, commit):
    release(tmp_path / "copy", commit)
    module = tmp_path / "copy" / "cmake" / "CudaArchSelect.cmake"
    env = driver("8.0 A100", cuda="12.2", version="535.54.03")
    made = run(CMAKE, "-DCUDA_ARCH_FORMAT=machine", "-P", module, env=env)
    (tmp_path / "node.json").write_text(made.out)
    assert script(TOOLKIT="12.2", GPUS=tmp_path / "node.json").says("A100", "535.54").list == "80"
