"""cuda_arch_verify on real binaries."""

import shutil

import pytest
from harness import BUILD, CMAKE, INCLUDE, PROJECT, driver, nvcc, run, tool, toolkit

TOOL = BUILD / "detect" / "cuda-arch" / "cuda-arch"
EXTRA = "static __global__ void extra(int* p) { *p = 2; }\nvoid go() { extra<<<1, 1>>>(0); }"
CALLER = "__global__ void own() {}\nvoid go();\nint main() { own<<<1, 1>>>(); go(); }"
APP = "add_executable(app app.cu)"
VERIFY = "cuda_arch_verify(app)"


@pytest.fixture(name="verified")
def verified_project(project):
    if not TOOL.exists():
        pytest.skip("cuda-arch is not built")
    project.file("extra.cu", EXTRA)
    project.file("app.cu", CALLER)
    return project


def prebuild(project, arch, output, *flags):
    code = f"-gencode=arch=compute_{arch},code=sm_{arch}"
    run(nvcc(), code, *flags, "extra.cu", "-o", output, cwd=project.source).quiet()


def build(project):
    return run(CMAKE, "--build", project.binary)


@pytest.mark.parametrize(
    ("name", "flags"), [("stale.o", ["-c"]), ("libold.so", ["-shared", "-Xcompiler=-fPIC"])]
)
def test_stale_code_fails_the_build_until_it_is_mended(verified, name, flags):
    prebuild(verified, 80, name, *flags)
    link = f'target_link_libraries(app "${{CMAKE_SOURCE_DIR}}/{name}")'
    verified.write(INCLUDE, PROJECT, APP, VERIFY, link)
    verified.configure(env=driver("9.0"), CUDA_ARCH_TOOL=TOOL).quiet()
    for _ in range(2):
        done = build(verified).says("[not-covered]", "extra(int*)", "sm_80")
        assert done.code != 0
    prebuild(verified, 90, name, *flags)
    assert build(verified).code == 0


@pytest.mark.parametrize("kind", ["OBJECT", "SHARED"])
def test_a_narrowed_library_is_excused_but_nothing_else(verified, kind):
    narrowed = [f"add_library(hopper {kind} extra.cu)", "cuda_arch_target(hopper SUPPORTS 90a)"]
    lines = [INCLUDE, PROJECT, APP, VERIFY, *narrowed, "target_link_libraries(app hopper)"]
    verified.write(*lines).configure(GPUS="8.6;9.0", CUDA_ARCH_TOOL=TOOL).quiet()
    assert build(verified).reasons == []

    # The audit cannot see through this expression.
    hidden = "$<$<BOOL:$<TARGET_PROPERTY:NAME>>:-gencode=arch=compute_90,code=sm_90>"
    off = "set_property(TARGET app PROPERTY CUDA_ARCHITECTURES OFF)"
    verified.write(*lines, off, f"target_compile_options(app PRIVATE {hidden})").configure().quiet()
    assert build(verified).says("[not-covered]", "8.6").code != 0


def test_without_the_tool_or_its_libraries_it_says_how_to_get_it(verified):
    hide = verified.file("hide.cmake", "set(CMAKE_DISABLE_FIND_PACKAGE_CLI11 ON)")
    env = driver(CMAKE_TOOLCHAIN_FILE=hide)
    done = verified.write(INCLUDE, PROJECT, APP, VERIFY).configure(env=env, GPUS="9.0")
    done.refused("no-toolkit", "CLI11", "apt install", "-DCUDA_ARCH_TOOL=")


def test_without_the_tool_it_is_built(verified):
    prebuild(verified, 80, "stale.o", "-c")
    verified.write(INCLUDE, PROJECT, "add_executable(app app.cu stale.o)", VERIFY)
    if shutil.which("cuda-arch"):
        pytest.skip("cuda-arch is on PATH")
    quick = verified.file("quick.cmake", 'set(CMAKE_CXX_FLAGS_RELEASE "" CACHE STRING "")')
    verified.configure(env=driver(CMAKE_TOOLCHAIN_FILE=quick), GPUS="9.0").quiet()
    assert build(verified).says("Building cuda-arch", "[not-covered]", "extra(int*)").code != 0


def test_a_vendor_archive_excuses_no_other_prebuilt_code(verified):
    for arch, name in ((80, "libcufft_static.a"), (80, "libstale.a"), (90, "libgood.a")):
        prebuild(verified, arch, name, "-lib", f"-Dgo={'vendor' if 'fft' in name else 'go'}")
    verified.file("app.cu", CALLER.replace("go();", "go(), vendor();"))
    imported = [
        "add_library(CUDA::cufft_static STATIC IMPORTED)",
        "set_property(TARGET CUDA::cufft_static PROPERTY IMPORTED_LOCATION",
        '  "${CMAKE_SOURCE_DIR}/libcufft_static.a")',
        "add_executable(app ../app.cu)",
        'target_link_libraries(app CUDA::cufft_static "${CMAKE_SOURCE_DIR}/lib${OTHER}.a")',
    ]
    verified.file("sub/CMakeLists.txt", *imported, VERIFY)
    verified.write(INCLUDE, PROJECT, "add_subdirectory(sub)")
    verified.configure("-DOTHER=good", GPUS="9.0", CUDA_ARCH_TOOL=TOOL).quiet()
    verified.build()
    verified.configure("-DOTHER=stale").quiet()
    assert build(verified).says("libstale.a").code != 0


def test_links_that_depend_on_the_configuration(verified):
    tool("ninja")
    prebuild(verified, 80, "stale.o", "-c", "-Xcompiler=-fPIC", "-Dgo=old")
    verified.write(
        INCLUDE,
        PROJECT,
        "set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)",
        "add_library(good SHARED extra.cu)",
        "add_library(mixed SHARED extra.cu stale.o)",
        APP,
        "target_link_libraries(app optimized good debug mixed)",
        VERIFY,
    )
    verified.configure("-GNinja Multi-Config", GPUS="9.0", CUDA_ARCH_TOOL=TOOL).quiet()
    verified.build("--config", "Release", "--target", "app")
    debug = run(CMAKE, "--build", verified.binary, "--config", "Debug")
    assert debug.says("[not-covered]", "libmixed.so").code != 0


def test_a_portable_build_is_held_to_the_declared_driver(verified):
    flags = ["-arch=compute_75", "-c", "extra.cu", "-o", "new.o"]
    run(toolkit("13.5"), *flags, cwd=verified.source).quiet()
    verified.write(INCLUDE, PROJECT, "add_executable(app app.cu new.o)", VERIFY)
    settings = {"POLICY": "portable", "MINIMUM": "12.0", "DRIVER": "13.0", "CUDA_ARCH_TOOL": TOOL}
    verified.configure(CMAKE_CUDA_COMPILER=toolkit("13.0"), **settings).quiet()
    assert build(verified).says("CudaArchSelect [ptx-too-new]").code != 0


@pytest.mark.parametrize(
    "link",
    [
        ['target_link_libraries(app "${CMAKE_SOURCE_DIR}/libold.a")'],
        ["target_link_directories(app PRIVATE .)", "target_link_libraries(app old)"],
    ],
    ids=["path", "name"],
)
def test_the_archive_of_a_stale_object_is_named(verified, link):
    prebuild(verified, 80, "stale.o", "-c")
    prebuild(verified, 80, "spare.o", "-c", "-Dgo=never_called", "-Dextra=spare")
    for archive, member in {"libold.a": "stale.o", "libunused.a": "spare.o"}.items():
        run(tool("ar"), "rc", archive, member, cwd=verified.source).quiet()
    unused = 'target_link_libraries(app "${CMAKE_SOURCE_DIR}/libunused.a")'
    verified.write(INCLUDE, PROJECT, APP, VERIFY, unused, *link)
    verified.configure(GPUS="9.0", CUDA_ARCH_TOOL=TOOL).quiet()
    done = build(verified).says("The code comes from", "libold.a (stale.o)")
    assert done.code != 0
    assert "spare.o" not in done.out + done.err


def test_a_prebuilt_library_that_loads_in_part_is_judged_as_check_judges_it(verified):
    prebuild(verified, 80, "stale.o", "-c", "-Xcompiler=-fPIC", "-Dgo=old", "-Dextra=old_kernel")
    prebuild(verified, 90, "libcustom.so", "-shared", "-Xcompiler=-fPIC", "stale.o")
    prebuild(verified, "90a", "fast.o", "-c", "-Xcompiler=-fPIC", "-Dgo=fast")
    prebuild(verified, 86, "libtuned.so", "-shared", "-Xcompiler=-fPIC", "fast.o")
    shutil.copy(verified.source / "libcustom.so", verified.source / "libcublas.so")
    link = 'target_link_libraries(app "${CMAKE_SOURCE_DIR}/lib${NAME}.so")'
    verified.write(INCLUDE, PROJECT, APP, VERIFY, link)
    verified.configure("-DNAME=custom", GPUS="9.0", CUDA_ARCH_TOOL=TOOL).quiet()
    build(verified).refused("not-covered", "libcustom.so", "old_kernel(int*)")
    verified.configure(CHECK="warn").quiet()
    build(verified).warned("not-covered", "Warning", "libcustom.so")
    for name, gpu in ("cublas", "9.0"), ("tuned", "8.6"):
        verified.configure(f"-DNAME={name}", GPUS=gpu, CHECK="error").quiet()
        done = build(verified).says("Verifying")
        assert (done.code, done.reasons) == (0, [])
        assert ("meant for other GPUs" in done.out) == (name == "tuned")


def test_only_nvidias_own_archives_and_narrowed_code_are_excused(verified):
    """However the rest is linked, and with one call of the tool for all GPUs."""
    prebuild(verified, 75, "libcublas_static.a", "-lib", "-Dgo=vendor", "-Dextra=theirs")
    prebuild(verified, 90, "libcustom_static.a", "-lib", "-Dgo=other", "-Dextra=stale")
    caller = "void vendor(), other(); void call() { vendor(); CALL; }"
    verified.file("calls.cu", caller)
    calls = verified.source / "calls.txt"
    logged = verified.file("logged", "#!/bin/sh", f'echo >>"{calls}"', f'exec "{TOOL}" "$@"')
    logged.chmod(0o755)
    verified.write(
        INCLUDE,
        PROJECT,
        "add_library(hopper extra.cu)",
        "cuda_arch_target(hopper MINIMUM 9.0)",
        "add_executable(app app.cu calls.cu)",
        "target_compile_definitions(app PRIVATE CALL=${CALL})",
        "target_link_directories(app PRIVATE .)",
        "target_link_libraries(app hopper cublas_static $<1:-l:libcustom_static.a>)",
        VERIFY,
    )
    verified.configure("-DCALL=", GPUS="8.0;8.9;9.0", CUDA_ARCH_TOOL=logged).quiet()
    assert verified.build().reasons == []
    assert calls.read_text() == "\n"
    verified.configure("-DCALL=other()").quiet()
    done = build(verified).refused("not-covered", "8.0 or 8.9 cannot", "stale(int*)")
    assert "theirs" not in done.said and "extra(int*)" not in done.said


def test_a_tool_that_cannot_verify_is_no_pass(verified):
    verified.write(INCLUDE, PROJECT, "add_executable(app main.cu)", VERIFY)
    verified.configure(GPUS="9.0", CUDA_ARCH_TOOL=tool("false")).quiet()
    build(verified).refused("bad-input", "could not be verified", "this module's release")


def test_the_projects_own_archive_is_its_own_whatever_its_name(verified):
    prebuild(verified, 80, "stale.o", "-c")
    own = ["add_library(nccl stale.o kernel.cu)", "target_link_libraries(app nccl)"]
    verified.write(INCLUDE, PROJECT, APP, VERIFY, *own)
    verified.configure(GPUS="9.0", CUDA_ARCH_TOOL=TOOL).quiet()
    build(verified).refused("not-covered", "libnccl.a (stale.o)")
