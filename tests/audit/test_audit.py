"""The audit at the end of configuration."""

import re

from harness import (
    APP,
    INCLUDE,
    MODULE,
    PROJECT,
    driver,
    images,
    toolkit,
    toolkit_version,
)

H100 = driver("9.0 H100")
OFF = "set_property(TARGET app PROPERTY CUDA_ARCHITECTURES OFF)"
OLD = "-gencode=arch=compute_80,code=sm_80"
NEW = "-gencode=arch=compute_90,code=sm_90"
SEPARABLE = "set_property(TARGET {} PROPERTY CUDA_SEPARABLE_COMPILATION ON)"
LEGACY = ["project(app CXX)", "find_package(CUDA REQUIRED)"]


def audit(project, *lines, env=H100, **settings):
    """Tests call this several times: a re-configure is much the cheaper."""
    return project.write(INCLUDE, PROJECT, *lines).configure(env=env, **settings)


def listed(target, entries):
    return f'set_property(TARGET {target} PROPERTY CUDA_ARCHITECTURES "{entries}")'


def test_an_override_is_traced_to_its_file_and_equal_findings_share_a_message(project):
    culprit = project.file("cmake/Modules/gpu.cmake", "set(CMAKE_CUDA_ARCHITECTURES 80-real)")
    lines = ["include(cmake/Modules/gpu.cmake)", APP, "add_library(lib kernel.cu)"]
    done = audit(project, *lines).refused(
        "not-covered", "app and lib", str(culprit), "H100", '"90"'
    )
    assert done.reasons == ["not-covered"]
    assert "cuda_arch_target" not in done.said  # it would leave nothing
    audit(project, *lines, LIST="90").refused("not-covered")
    audit(project, *lines, CHECK="warn").warned("not-covered")


def test_a_targets_own_list(project):
    audit(project, APP, listed("app", "80")).quiet()
    audit(project, APP, listed("app", "all-major")).quiet()
    audit(project, APP, listed("app", "80-real")).refused("not-covered", "CMakeLists.txt")
    audit(project, APP, listed("app", "35;90")).refused("unsupported-arch", "35", "app")
    stage = "target_compile_options(app PRIVATE -gencode=arch=compute_35,code=sm_90)"
    audit(project, APP, stage).refused("unsupported-arch", "35")
    audit(project, APP, listed("app", "9.0")).refused("bad-input", "9.0")
    older = driver("9.0", cuda=toolkit_version().split(".")[0] + ".0")
    if not toolkit_version().endswith(".0"):
        audit(project, APP, listed("app", "80"), env=older).refused("ptx-too-new")
    project.file("plain.cpp", "")
    audit(project, "enable_language(CXX)", "add_library(x plain.cpp)", listed("x", "35")).quiet()


def test_a_list_without_quotes(project):
    line = "set_target_properties(app PROPERTIES CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES})"
    audit(project, APP, line, GPUS="7.5;8.6;9.0").refused("not-covered", "without quotes")
    settings = {"GPUS": "", "LIST": "75-real;86-real;90"}
    audit(project, APP, line, env=driver(), **settings).warned("not-covered", "86 and 90")


FLAG_SOURCES = [
    ['string(APPEND CMAKE_CUDA_FLAGS " @")'],
    ["set(CMAKE_BUILD_TYPE Release)", "set(CMAKE_CUDA_FLAGS_RELEASE @)"],
    ["target_compile_options(app PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-O2;@>)"],
    ["set_source_files_properties(main.cu PROPERTIES COMPILE_OPTIONS @)"],
    ["set(ENV{NVCC_APPEND_FLAGS} @)"],
    [
        "add_library(far INTERFACE IMPORTED)",
        "set_property(TARGET far PROPERTY INTERFACE_COMPILE_OPTIONS @)",
        "add_library(near INTERFACE)",
        "add_library(my::near ALIAS near)",
        "target_link_libraries(near INTERFACE $<BUILD_INTERFACE:far> near2)",
        "add_library(near2 INTERFACE)",
        "target_link_libraries(near2 INTERFACE near)",
        "target_link_libraries(app PRIVATE my::near)",
    ],
]


def test_flags_count_wherever_they_come_from(project):
    def using(lines, flag):
        filled = [line.replace("@", flag) for line in lines]
        return audit(project, APP, OFF, *filled, CMAKE_CONFIGURATION_TYPES="Release")

    for lines in FLAG_SOURCES:
        using(lines, OLD).refused("not-covered", "SASS for 80, no PTX", NEW)
        assert using(lines, NEW).code == 0


def test_flags_that_do_not_apply_do_not_count(project):
    only_80 = [APP, listed("app", "80-real")]
    for options in (f"$<$<COMPILE_LANGUAGE:CXX>:{NEW}>", f"$<$<CONFIG:Never>:{NEW}>", "-DA=sm_90"):
        audit(project, *only_80, f"target_compile_options(app PRIVATE {options})").refused(
            "not-covered"
        )
    audit(
        project,
        *only_80,
        "add_library(flags INTERFACE)",
        f"target_compile_options(flags INTERFACE {NEW})",
        "add_library(lib STATIC kernel.cu)",
        "target_link_libraries(lib PRIVATE flags)",
        "target_link_libraries(app PRIVATE lib)",
    ).refused("not-covered", "Target app Code")


def test_one_source_is_enough_to_fail(project):
    lines = ["add_executable(app main.cu kernel.cu)", listed("app", "80-real")]
    mend = f"set_source_files_properties(main.cu PROPERTIES COMPILE_FLAGS {NEW})"
    audit(project, *lines, mend).refused("not-covered")
    generated = [
        "add_custom_command(OUTPUT made.cpp COMMAND true)",
        "set_source_files_properties(made.cpp PROPERTIES LANGUAGE CUDA)",
        "add_library(app made.cpp)",
    ]
    audit(project, *generated, listed("app", "80-real")).refused("not-covered")


def test_it_runs_after_the_projects_deferred_calls(project):
    late = "set_property TARGET app PROPERTY CUDA_ARCHITECTURES 80-real"
    audit(project, APP, f"cmake_language(DEFER CALL {late})").refused("not-covered")


def test_off_is_only_audited(project):
    project.write(INCLUDE, PROJECT, APP)
    project.configure(LIST="OFF", GPUS="9.0", CMAKE_CUDA_FLAGS=OLD).refused("not-covered", NEW)
    project.configure(CMAKE_CUDA_FLAGS=NEW).quiet()
    project.build()
    assert images(project.output("app")) == {"90-real"}


def test_an_include_that_had_no_effect(project):
    project.write(PROJECT, "function(f)", INCLUDE, "endfunction()", "f()", APP)
    project.configure(env=H100).warned("not-covered", "was not applied")


def test_findcuda_without_any_edit(project):
    def legacy(*lines, env=H100):
        return project.write(*LEGACY, *lines).configure(
            "-GUnix Makefiles", env=env, CMAKE_PROJECT_INCLUDE_BEFORE=MODULE
        )

    flags = "-arch=compute_75 -code=sm_75"
    legacy(f"set(CUDA_NVCC_FLAGS {flags})", "cuda_add_executable(app main.cu)").refused(
        "not-covered", "CUDA_NVCC_FLAGS in", NEW
    )
    assert legacy("cuda_add_executable(app main.cu OPTIONS -arch=sm_80)").reasons == []
    narrowed = ["cuda_add_executable(app main.cu)", "cuda_arch_target(app SUPPORTS 90a)"]
    legacy(*narrowed).refused("bad-input", "cuda_arch_format")
    with_options = f"cuda_add_executable(app main.cu OPTIONS {flags})"
    done = legacy(with_options, listed("app", "90")).refused("not-covered", "app", NEW)
    done.says("-DCUDA_ARCH_FORCE=ON")

    # Force would leave this code alone, so the other fix without an edit is offered.
    variant = "cuda_add_executable(app main.cu OPTIONS -arch=compute_90a -code=sm_90a)"
    done = legacy(variant, env=driver("8.6")).refused("not-covered")
    env = driver("8.6", NVCC_APPEND_FLAGS=re.search('NVCC_APPEND_FLAGS="(.*)"', done.err)[1])
    assert legacy(variant, env=env).code == 0
    project.build(env=env)
    assert images(project.output("app")) == {"86-real", "86-virtual", "90a-real"}


def test_two_toolkits(project):
    other, compiler = toolkit("12.4"), toolkit("13.")
    later = [f'set(CMAKE_CUDA_COMPILER "{compiler}")', "enable_language(CUDA)"]
    project.write(INCLUDE, "project(app CXX)", "find_package(CUDAToolkit)", *later)
    done = project.configure(
        env=H100 | {"CUDACXX": ""}, CUDAToolkit_ROOT=other.removesuffix("/bin/nvcc")
    )
    done.warned("two-toolkits", "12.4", compiler, "-DCUDAToolkit_ROOT=")


def test_compression_needs_driver_550(project):
    lines = [APP, "target_compile_options(app PRIVATE --compress-mode=size)"]
    settings = {"GPUS": "9.0", "CMAKE_CUDA_COMPILER": toolkit("12.9")}
    audit(project, *lines, DRIVER="545.23", **settings).refused("driver-too-old", "550", "app")
    audit(project, *lines, DRIVER="550.54").quiet()


def test_tile_kernels_are_kept_for_a_newer_gpu_as_the_message_says(project):
    lines = [APP, "target_compile_options(app PRIVATE --enable-tile)"]
    done = audit(project, *lines, GPUS="7.5;8.6").refused("not-covered", "Tile")
    audit(project, *lines, re.search(r"cuda_arch_target\(.*", done.err)[0]).quiet()


def test_a_device_link_at_off(project):
    lines = ["set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)", APP]
    audit(project, *lines).quiet()
    own = [*lines, OFF, f"target_compile_options(app PRIVATE {NEW})"]
    audit(project, *own).warned("not-covered", "device link", "at start-up", '"90-real"')
    split = f"target_link_options(app PRIVATE $<DEVICE_LINK:{NEW}>)"
    audit(project, *own, split).refused("unsupported-arch", "$<COMMA>")
    audit(project, *own, split.replace(",", "$<COMMA>")).quiet()
    option = f"$<DEVICE_LINK:$<1:{NEW}>>"
    flags = ["add_library(f INTERFACE)", f"target_link_options(f INTERFACE {option})"]
    audit(project, *own, *flags, "target_link_libraries(app f)").quiet()


def test_a_device_link_that_would_lose_90a(project):
    lines = [
        "set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)",
        "add_library(hopper OBJECT kernel.cu)",
        "cuda_arch_target(hopper SUPPORTS 90a)",
        "add_library(lib STATIC $<TARGET_OBJECTS:hopper>)",
        APP,
        "target_link_libraries(app PRIVATE lib)",
    ]
    done = audit(project, *lines).refused("not-covered", "device link", "Target app")
    audit(project, *lines, re.search(r"set_property\(.*", done.err)[0]).quiet()
    audit(project, *lines[1:]).quiet()


def test_a_device_link_that_would_lose_a_librarys_kernels(project):
    library = [
        "add_library(lib STATIC kernel.cu)",
        SEPARABLE.format("lib"),
        listed("lib", "86-real"),
    ]
    lines = [*library, APP, "target_link_libraries(app lib)"]
    audit(project, *lines, GPUS="8.6").quiet()
    audit(project, *lines, listed("app", "80-real")).refused("not-covered", "device link")


def test_a_device_link_in_a_parent_without_the_module(project):
    library = ["add_library(lib STATIC ../kernel.cu)", SEPARABLE.format("lib")]
    project.file("sub/CMakeLists.txt", INCLUDE, *library)
    parent = [APP, listed("app", "80-real"), "target_link_libraries(app lib)"]
    project.write(PROJECT, "add_subdirectory(sub)", *parent)
    project.configure(GPUS="8.6", EMBED_PTX="OFF").refused(
        "not-covered", "device link", "Target app"
    )
