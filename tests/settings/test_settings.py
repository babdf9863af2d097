"""Settings from the environment stay with a build folder; those after -P count."""

import json
import re

import pytest
from harness import APP, CMAKE, INCLUDE, MODULE, PROJECT, SHOW, driver, run, script

GPU = driver("8.9")
KEPT = "is kept from the environment"


@pytest.mark.parametrize("lines", [[INCLUDE, PROJECT], [PROJECT, INCLUDE]], ids=["early", "late"])
def test_cudaarchs_outlasts_its_shell_until_it_is_cleared(project, lines):
    project.write(*lines, SHOW, "add_library(k OBJECT kernel.cu)")
    exported = GPU | {"CUDAARCHS": "80"}
    project.configure(env=exported).quiet().says("CUDAARCHS=80 is from the environment")
    project.write(*lines, SHOW, "add_library(edited OBJECT kernel.cu)")
    built = project.build("--verbose", env=GPU).says(f"CUDAARCHS=80 {KEPT}", "-UCUDAARCHS")
    assert "sm_80" in built.out and "sm_89" not in built.out
    for clear in ("-DCUDAARCHS=", "-UCUDAARCHS", "-UCMAKE_CUDA_ARCHITECTURES"):
        assert project.configure(env=exported).quiet().list == "80"
        assert project.configure(clear, env=GPU).quiet().list == "89"
        assert project.configure(env=GPU).quiet().list == "89"


def test_each_setting_is_kept_replaced_and_cleared(project):
    project.write(INCLUDE, PROJECT, SHOW)

    def check(expected, *arguments, **settings):
        env = GPU | {f"CUDA_ARCH_{name}": value for name, value in settings.items()}
        assert project.configure(*arguments, env=env).quiet().list == expected
        assert project.configure(env=GPU).quiet().list == expected

    check("80-real;90a-real", GPUS="8.0\n9.0", VARIANT="specific", EMBED_PTX="off", DRIVER="13.0")
    assert project.report["driver"]["cuda"] == "13.0"
    check("86-real", GPUS="8.6")
    check("75-real", "-DCUDA_ARCH_GPUS=7.5")
    check("89", "-UCUDA_ARCH_GPUS", "-DCUDA_ARCH_VARIANT=", EMBED_PTX="")
    project.configure("-DCUDA_ARCH_MINIMUM=7.5", env=GPU | {"CUDA_ARCH_MINIMUM": "9.0"})
    project.configure(env=GPU).refused("below-minimum", f"CUDA_ARCH_MINIMUM=9.0 {KEPT}")
    check("89", "-DCUDA_ARCH_MINIMUM=8.0")


@pytest.mark.parametrize(
    "default",
    [
        'set(CUDA_ARCH_GPUS 7.5 CACHE STRING "")',
        'set(CUDA_ARCH_GPUS 7.5 CACHE STRING "" FORCE)',
        "if(NOT DEFINED CUDA_ARCH_GPUS)\nset(CUDA_ARCH_GPUS 7.5)\nendif()",
    ],
)
def test_a_kept_setting_outranks_the_projects_and_gives_way_to_it(project, default):
    project.write(default, INCLUDE, PROJECT, SHOW)
    assert project.configure(env=driver(CUDA_ARCH_GPUS="8.0")).quiet().list == "80"
    done = project.configure().quiet()
    assert done.list == "80"
    assert project.configure(re.search(r"(\S+) clears it", done.out)[1]).quiet().list == "75"


def test_a_kept_file_is_found_from_any_folder_and_a_typo_is_not_kept(project, tmp_path):
    project.write(INCLUDE, PROJECT, SHOW)
    (tmp_path / "node.json").write_text(json.dumps({"gpus": [{"capability": "8.0"}]}))
    env = GPU | {"CUDA_ARCH_GPUS": "node.json"}
    assert project.configure(env=env, cwd=tmp_path).quiet().list == "80"
    assert project.configure(env=env, cwd=project.binary).quiet().list == "80"
    project.configure(env=GPU | {"CUDA_ARCH_GPUS": "A1OO"}).refused("unknown-gpu")
    assert project.configure(env=GPU, cwd=project.binary).quiet().list == "80"


def test_force_is_kept(project):
    project.write(PROJECT, APP, "set_property(TARGET app PROPERTY CUDA_ARCHITECTURES 90)")
    env = GPU | {"CUDA_ARCH_FORCE": "ON"}
    project.configure(env=env, CMAKE_PROJECT_INCLUDE_BEFORE=MODULE).quiet()
    project.configure(env=GPU).quiet().says(f"CUDA_ARCH_FORCE=ON {KEPT}")
    project.configure("-DCUDA_ARCH_FORCE=", env=GPU).refused("not-covered")


def test_a_wide_list_comes_with_the_way_to_narrow_it():
    wide = GPU | {"CUDAARCHS": "75;80;90"}
    script(TOOLKIT="12.4", env=wide).says("-DCUDA_ARCH_POLICY=native")
    assert script(TOOLKIT="12.4", env=wide, POLICY="native").list == "89"
    assert "wider" not in script(TOOLKIT="12.4", env=GPU | {"CUDAARCHS": "80"}).said
    script(TOOLKIT="12.4").says("-DCUDA_ARCH_GPUS=9.0", "-DCUDA_ARCH_MINIMUM")
    assert "fewer" not in script(TOOLKIT="12.4", POLICY="portable").said


@pytest.mark.parametrize(
    "late",
    [
        ["-DCUDA_ARCH_GPUS=T4;8.0"],
        ["-D", "CUDA_ARCH_GPUS:STRING=T4,8.0"],
        ["--", "-DCUDA_ARCH_GPUS=9.0", "-DCMAKE_CUDA_ARCHITECTURES=75-real;80"],
    ],
)
def test_a_setting_after_the_script_counts(late):
    early = ["-DCUDA_ARCH_TOOLKIT=12.4", "-DCUDA_ARCH_GPUS=8.6"]
    assert run(CMAKE, *early, "-P", MODULE, *late, env=GPU).list == "75-real;80"


@pytest.mark.parametrize("late", ["CUDA_ARCH_GPUS=T4", "-DCUDA_ARCH_GPUS", "-UCUDA_ARCH_GPUS"])
def test_what_only_looks_like_one_is_refused(late):
    run(CMAKE, "-P", MODULE, "--", late, env=GPU).refused("bad-input", late)


@pytest.mark.parametrize(
    "own", ['option(CUDA_ARCH_EMBED_PTX "" ON)', 'set(CUDA_ARCH_EMBED_PTX ON CACHE BOOL "" FORCE)']
)
def test_a_setting_is_kept_while_cuda_is_off_and_whatever_the_project_caches(project, own):
    cuda = ["if(USE)", "enable_language(CUDA)", "endif()"]
    project.write(INCLUDE, "project(app NONE)", *cuda, own, SHOW)
    project.configure(env=driver(CUDA_ARCH_EMBED_PTX="OFF", CUDA_ARCH_GPUS="8.0")).quiet()
    for _ in range(2):
        assert project.configure("-DUSE=ON", env=GPU).list == "80-real"
