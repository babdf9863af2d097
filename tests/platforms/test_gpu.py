"""Launches on a real GPU: ctest -L gpu. Skipped without one."""

import json

import pytest
from harness import BUILD, CMAKE, INCLUDE, MODULE, example, nvcc, run, toolkit_version, toolkits


@pytest.fixture(name="capability")
def real_capability():
    gpus = json.loads(run(BUILD / "tests" / "probe", env={}).out)["gpus"]
    if len({gpu["capability"] for gpu in gpus}) != 1:
        pytest.skip("needs a real GPU, or several of one kind")
    return gpus[0]["capability"]


def built(name, folder, **settings):
    project = example(name, folder)
    project.configure(env={}, **settings).quiet()
    project.build(env={})
    return project.output(name)


def test_native_has_sass_and_the_fallback(tmp_path, capability):
    hello = built("hello", tmp_path, POLICY="native")
    for env in ({}, {"CUDA_DISABLE_PTX_JIT": "1"}, {"CUDA_FORCE_PTX_JIT": "1"}):
        run(hello, env=env).quiet().says(f"ran code for {capability.replace('.', '')}")


def test_portable_runs_from_sass(tmp_path, capability):
    hello = built("hello", tmp_path, POLICY="portable")
    run(hello, env={"CUDA_DISABLE_PTX_JIT": "1"}).quiet().says(f"({capability}) ran code for")


def test_the_kernel_library_takes_the_path_for_its_gpu(tmp_path, capability):
    path = "90a" if capability == "9.0" else "generic"
    run(built("kernel-library", tmp_path), env={}).quiet().says(f"the {path} kernel gave 42")


def test_both_driver_interfaces_agree(capability):
    def machine(**env):
        return json.loads(run(BUILD / "tests" / "probe", env=env).out)

    assert machine(CUDA_VISIBLE_DEVICES="0")["gpus"][0] in machine()["gpus"]
    hidden = machine(CUDA_VISIBLE_DEVICES="")
    assert (hidden["status"], hidden["hidden"][0]["capability"]) == ("hidden", capability)


def guarded(project, *lines):
    project.write(
        INCLUDE,
        "project(app CXX CUDA)",
        *lines,
        "add_executable(app app.cpp)",
        "cuda_arch_guard(app)",
    )
    project.file(
        "app.cpp", "#include <cuda_arch/guard.hpp>", "int main() { cuda_arch::require(); }"
    )

    def launch(**settings):
        assert project.configure(env={}, **settings).code == 0
        project.build(env={})
        return run(project.output("app"), env={})

    return launch


@pytest.mark.parametrize("separable", ["OFF", "ON"])
def test_the_guard_explains_209_and_is_silent_on_a_good_build(project, capability, separable):
    launch = guarded(project, f"set(CMAKE_CUDA_SEPARABLE_COMPILATION {separable})")
    assert launch().quiet().out == ""
    other = "90" if capability.startswith("8.") else "80"
    done = launch(LIST=f"{other}-real")
    assert (done.code, done.reasons) == (1, ["not-covered"])
    error = "Error 500" if separable == "ON" else "Error 209"
    done.says(error, f"SASS for {other}, no PTX", f"-DCUDA_ARCH_GPUS={capability}")


@pytest.mark.usefixtures("capability")
def test_the_guard_explains_222(project):
    level = json.loads(run(BUILD / "tests" / "probe", env={}).out)["driver"]["cuda"]
    newer = [
        path
        for name, path in toolkits().items()
        if int(float(level)) + 1 > float(name) > float(level)
    ]
    if not newer:
        pytest.skip("needs a toolkit newer than the driver, of the same major version")
    done = guarded(project)(LIST="80-virtual", CMAKE_CUDA_COMPILER=newer[0])
    assert (done.code, done.reasons) == (1, ["ptx-too-new"])
    done.says("Error 222", f"with CUDA {toolkit_version(newer[0])}", f"for CUDA {level}")


def test_the_guard_blames_a_library_if_the_target_loads(project, capability):
    source = project.file(
        "vendor.cu",
        "__global__ void kernel() {}",
        'extern "C" int launch() { kernel<<<1, 1>>>(); return cudaGetLastError(); }',
    )
    library = source.with_name("libvendor.so")
    other = "90" if capability.startswith("8.") else "80"
    code = f"-gencode=arch=compute_{other},code=sm_{other}"
    assert run(nvcc(), "-shared", "-Xcompiler=-fPIC", code, source, "-o", library).code == 0
    project.write(
        INCLUDE,
        "project(app CXX CUDA)",
        "add_executable(app app.cpp)",
        f'target_link_libraries(app PRIVATE "{library}")',
        "cuda_arch_guard(app)",
    )
    project.file(
        "app.cpp",
        "#include <cuda_arch/guard.hpp>",
        "#include <cstdio>",
        'extern "C" int launch();',
        "int main() { cuda_arch::require(); std::puts(cuda_arch::diagnose(launch()).c_str()); }",
    )
    project.configure(env={}).quiet()
    project.build(env={})
    done = run(project.output("app"), env={})
    done.warned("not-covered", "Error 209", "library", "cuda-arch check")
    assert "CUDA_ARCH_GPUS" not in done.out


@pytest.mark.usefixtures("capability")
def test_the_guard_names_the_variable_that_forces_ptx(project):
    guarded(project)(EMBED_PTX="OFF").quiet()
    done = run(project.output("app"), env={"CUDA_FORCE_PTX_JIT": "1"})
    assert done.says("Error 209", "unset CUDA_FORCE_PTX_JIT").code == 1


@pytest.mark.parametrize("program", ["OFF", "75", "75-virtual"])
def test_the_driver_links_separable_code_that_the_link_step_left(project, capability, program):
    project.file(
        "lib.cu",
        "__global__ void own() {}",
        "int launch() { own<<<1, 1>>>(); return cudaGetLastError(); }",
    )
    project.file("app.cu", "int launch();", "int main() { return launch(); }")
    project.write(
        INCLUDE,
        "project(app CUDA)",
        "set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)",
        "add_library(lib STATIC lib.cu)",
        "add_executable(app app.cu)",
        "target_link_libraries(app lib)",
        f"set_property(TARGET app PROPERTY CUDA_ARCHITECTURES {program})",
    )
    assert project.configure(env={}, GPUS=capability, EMBED_PTX="OFF").code == 0
    project.build(env={})
    run(project.output("app"), env={}).quiet()


FIND_CUDA = "find_package(CUDA REQUIRED)\nset(CUDA_NVCC_FLAGS -arch=compute_75 -code=sm_75)\n"
FIND_CUDA += "cuda_add_executable(app app.cu part.cu)"
SEPARABLE = "enable_language(CUDA)\nset(CMAKE_CUDA_ARCHITECTURES 75-real)\n"
SEPARABLE += "set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)\nadd_executable(app app.cu part.cu)"


@pytest.mark.parametrize("lines", [FIND_CUDA, SEPARABLE], ids=["FindCUDA", "separable"])
def test_force_makes_a_hard_coded_project_run(project, capability, lines):
    if capability == "7.5":
        pytest.skip("needs a GPU that does not load sm_75")
    project.write("project(app CXX)", lines, minimum="3.10")
    project.file("part.cu", "__device__ int part() { return 21; }")
    project.file(
        "app.cu",
        "#include <cstdio>",
        "__device__ int part();" if lines == SEPARABLE else "#define part() 21",
        '__global__ void kernel() { printf("%d\\n", 2 * part()); }',
        "int main() { kernel<<<1, 1>>>(); cudaDeviceSynchronize(); }",
    )
    force = [f"-DCMAKE_PROJECT_INCLUDE_BEFORE={MODULE}", "-DCUDA_ARCH_FORCE=ON"]
    for flags, printed in (([], ""), (force, "42\n")):
        done = project.configure(*flags, env={})
        assert done.code == 0, str(done)
        project.build(env={})
        assert run(project.output("app"), env={}).out == printed


def test_force_stops_at_a_kernel_that_would_do_nothing(project, capability):
    if float(capability) >= 12:
        pytest.skip("needs a GPU that is older than 12.0")
    project.write(
        "project(app CUDA)", "set(CMAKE_CUDA_ARCHITECTURES 120)", "add_executable(app app.cu)"
    )
    project.file(
        "app.cu",
        "#include <cstdio>",
        '__global__ void blend() {\n#if __CUDA_ARCH__ >= 1200\nprintf("ran");\n#endif\n}',
        "int main() { blend<<<1, 1>>>(); return cudaDeviceSynchronize(); }",
    )
    force = [f"-DCMAKE_PROJECT_INCLUDE_BEFORE={MODULE}", "-DCUDA_ARCH_FORCE=ON"]
    assert project.configure(*force, env={}).code == 0
    assert run(CMAKE, "--build", project.binary, env={}).says("[not-covered]", "blend").code != 0
    assert project.configure(env={}, CHECK="warn").code == 0
    project.build(env={})
    assert run(project.output("app"), env={}).quiet().out == ""  # the fault, as it would have been
