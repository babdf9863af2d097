"""cuda_arch_target and cuda_arch_format, Clang, and the examples that use them."""

import json
import re

import pytest
from harness import (
    APP,
    INCLUDE,
    MODULE,
    PROJECT,
    ROOT,
    SHOW,
    clang,
    driver,
    example,
    images,
    nvcc,
    run,
    tool,
    toolkit,
)

NARROWED = [
    ({"GPUS": "8.6;9.0;10.3"}, "SUPPORTS 90a 100f", "90a-real;100f-real"),
    ({"GPUS": "8.6;9.0;10.3"}, "SUPPORTS 80 100f 103a 107a", "80;103a-real"),
    ({"GPUS": "8.6;9.0"}, "SUPPORTS 80 90", "80-real;90"),
    ({"GPUS": "8.6;9.0", "EMBED_PTX": "OFF"}, "SUPPORTS 80", "80-real"),
    ({"GPUS": "7.5;8.6;9.0"}, "MINIMUM 8.0", "86-real;90"),
    ({"GPUS": "8.6;9.0"}, "VARIANT specific", "86-real;90a-real;90-virtual"),
    ({"GPUS": "9.0", "VARIANT": "specific"}, "VARIANT plain", "90"),
    ({"GPUS": "8.6"}, "SUPPORTS 90a", ""),
    ({"GPUS": "8.6"}, "MINIMUM 90", ""),
    ({"POLICY": "portable"}, "SUPPORTS 90a 103a", "90a-real;103a-real"),
    ({"POLICY": "portable"}, "MINIMUM 10.3", "103-real;120"),
    ({"POLICY": "portable"}, "MINIMUM 10.0 VARIANT family", "100f-real;120f-real;120-virtual"),
    ({"LIST": "80", "GPUS": "8.6"}, "MINIMUM 8.6", "86"),
]


def test_target_narrows(project):
    blank = dict.fromkeys(("GPUS", "POLICY", "LIST", "VARIANT", "EMBED_PTX"), "")
    blank["CMAKE_CUDA_COMPILER"] = toolkit("13.")
    for settings, arguments, expected in NARROWED:
        call = f"cuda_arch_target(app {arguments} RESULT result)"
        project.write(INCLUDE, PROJECT, APP, call, 'message(STATUS "LIST=${result}")')
        done = project.configure(**blank | settings).quiet()
        assert done.list == expected, arguments


def test_target_refuses(project):
    def call(arguments):
        project.write(INCLUDE, PROJECT, APP, f"cuda_arch_target({arguments})")
        return project.configure(GPUS="8.6")

    call("app SUPPORTS 90a").refused("not-covered", "app", "SUPPORTS 90a", "RESULT")
    call("app MINIMUN 8.0").refused("bad-input", "MINIMUN")
    call("app MINIMUM").refused("bad-input", "without a value")
    call("app SUPPORTS 90a VARIENT plain").refused("bad-input", "varient")
    call("app VARIANT fast").refused("bad-input", "specific")
    call("missing MINIMUM 8.0").refused("bad-input", "missing")


def test_format_in_a_project(project):
    calls = ["nvcc", "TORCH", "plain 9.0a sm_75", "cmake Ada", "msbuild 80-real", "json"]
    lines = [f'cuda_arch_format(x {call})\nmessage(STATUS "<${{x}}>")' for call in calls]
    done = project.write(INCLUDE, PROJECT, *lines).configure(GPUS="8.6").quiet()
    *answers, report = re.findall("<([^>]*)>", done.out)
    assert json.loads(report).items() < project.report.items()
    assert answers == [
        "-gencode=arch=compute_86,code=sm_86;-gencode=arch=compute_86,code=compute_86",
        "8.6+PTX",
        "75;90a",
        "89",
        "compute_80,sm_80",
    ]
    project.write(INCLUDE, PROJECT, "cuda_arch_format(x meson)").configure().refused("bad-input")


def test_format_of_a_given_list_needs_no_toolkit(project):
    project.write(INCLUDE, "project(x NONE)", "cuda_arch_format(x cmake 8.6+PTX)")
    assert "CudaArchSelect:" not in project.configure().quiet().out


def test_clang_takes_the_list_and_embeds_the_fallback(project):
    settings, env = clang()
    project.write(INCLUDE, PROJECT, SHOW, APP)
    done = project.configure(env=env, GPUS="7.5;12.0", **settings)
    assert done.warned("gpu-too-new", "Clang 19").list == "75-real;90"
    assert done.err.count("CMake Warning") == 1
    assert project.configure(env=env, GPUS="9.0", VARIANT="specific").quiet().list == "90a-real;90"
    assert "warning" not in project.build(env=env).said
    assert images(project.output("app")) == {"90a-real", "90-real", "90-virtual"}


def test_clang_is_asked_what_it_can_build():
    flags = [f"-DCMAKE_CUDA_COMPILER={tool('clang++-19')}", "-DCUDA_ARCH_GPUS=12.0"]
    root = toolkit("12.9").removesuffix("/bin/nvcc")
    done = run("cmake", *flags, f"-DCUDAToolkit_ROOT={root}", "-P", MODULE)
    assert done.warned("gpu-too-new", "came with Clang 20", f"={root}/bin/nvcc").list == "90"


@pytest.mark.parametrize(
    ("gpus", "expected"),
    [
        ("8.6;9.0", {"86-real", "90-real", "90-virtual", "90a-real"}),
        ("8.6", {"86-real", "86-virtual"}),
    ],
)
def test_the_kernel_library_example(tmp_path, gpus, expected):
    library = example("kernel-library", tmp_path)
    library.configure(GPUS=gpus).quiet()
    library.build()
    assert images(library.output("kernel-library")) == expected


def test_the_findcuda_example(tmp_path):
    legacy = example("findcuda", tmp_path)
    assert legacy.configure("-GUnix Makefiles", env=driver("8.6")).out.count("building for") == 1
    legacy.build()
    assert images(legacy.output("findcuda")) == {"86-real", "86-virtual"}


def test_the_makefile_example(tmp_path):
    def make(gpus):
        makefile = ROOT / "examples" / "makefile" / "Makefile"
        settings = [f"ROOT={ROOT}", f"NVCC={nvcc()}", f"CUDA_ARCH_GPUS={gpus}"]
        return run(tool("make"), "-f", makefile, *settings, cwd=tmp_path)

    assert make("8.6").code == 0
    assert images(tmp_path / "hello") == {"86-real", "86-virtual"}
    assert "hello.cu" not in make("8.6").out
    make("3.0").refused("gpu-too-old")
