"""cuda_arch_guard without a GPU. test_gpu.py has the launches."""

import shutil

from harness import FAKE, INCLUDE, driver, need_no_real_driver, nvcc, run, tool, toolkit

HEADER = "#include <cuda_arch/guard.hpp>\n#include <cstdio>\n#include <cstdlib>"
ERRORS = {
    "98": ["[not-covered]", "-DCUDA_ARCH_GPUS=7.5"],
    "100": ["[no-gpu]"],
    "209": ["[not-covered]", "-DCUDA_ARCH_GPUS=7.5"],
    "500": ["[not-covered]"],
    "803": ["[driver-broken]", "restart"],
    "804": ["[driver-broken]", "cuda-compat"],
    "2": ["out of memory"],
}

# The runtime does not start on the fake driver. With SENTINEL set it seems to, and loading the
# target's code gives that status.
EXPLAINER = """
extern "C" int __real_cudaGetDeviceCount(int*);
extern "C" int __wrap_cudaGetDeviceCount(int* count) {
  return getenv("SENTINEL") ? 0 : __real_cudaGetDeviceCount(count);
}
extern "C" int __wrap_cudaFuncGetAttributes(void*, const void*) { return atoi(getenv("SENTINEL")); }
int main(int, char** words) { puts(cuda_arch::diagnose(atoi(words[1])).c_str()); }
"""


def explainer(project, version=""):
    """Builds a program for 80 and 90a-real. Gives a function that has it explain an error."""
    project.write(
        INCLUDE,
        "project(app CXX CUDA)",
        "add_executable(app app.cpp)",
        "cuda_arch_guard(app)",
        "set_property(TARGET app PROPERTY CUDA_ARCHITECTURES 80 90a-real)",
        "target_link_options(app PRIVATE LINKER:--wrap=cudaGetDeviceCount)",
        "target_link_options(app PRIVATE LINKER:--wrap=cudaFuncGetAttributes)",
    )
    project.file("app.cpp", HEADER, EXPLAINER)
    project.configure(
        GPUS="9.0", CMAKE_CUDA_COMPILER=toolkit(version) if version else nvcc()
    ).quiet()
    project.build()
    app = project.output("app")
    return lambda error, gpu="8.6", **machine: run(app, error, env=driver(gpu, **machine)).quiet()


def test_errors_become_the_gpu_the_build_and_the_fix(project):
    need_no_real_driver()
    project.write(
        INCLUDE,
        "project(app CXX CUDA)",
        "add_executable(app app.cpp)",
        "cuda_arch_guard(app)",
        "set_property(TARGET app PROPERTY CUDA_ARCHITECTURES 80 90a-real)",
        "target_compile_options(app PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Werror>)",
    )
    project.file(
        "app.cpp",
        HEADER,
        "using namespace cuda_arch;",
        'static_assert(built_count == 3 && built[1].kind == Kind::ptx, "");',
        'static_assert(built[2].capability == 90 && built[2].variant == Variant::specific, "");',
        "int main(int count, char** words) {",
        "  if (count == 1) require();",
        "  std::fputs(diagnose(std::atoi(words[1])).c_str(), stdout);",
        "}",
    )
    project.configure(GPUS="9.0").quiet()
    assert "warning" not in project.build().said
    app = project.output("app")
    built = "SASS for 80 and 90a, PTX for 80"
    for error, texts in ERRORS.items():
        run(app, error, env=driver("7.5 RTX")).says(f"Error {error}", "RTX", built, *texts)
    assert run(app, "0").quiet().out == ""
    done = run(app, env={})
    assert (done.code, done.reasons) == (1, ["no-gpu"])
    old = run(app, env=driver("8.6 RTX", cuda="11.4"))
    assert (old.code, old.reasons) == (1, ["driver-too-old"])
    old.says("Error 35", "RTX", "rebuild with CUDA 11.4")

    compiled = project.output("cuda_arch_guard.cu.o")
    stamp = compiled.stat().st_mtime_ns
    project.configure().quiet()
    project.build()
    assert compiled.stat().st_mtime_ns == stamp


def test_a_library_is_blamed_if_the_target_loads(project):
    need_no_real_driver()
    explain = explainer(project)
    check = f'cuda-arch check --strict "{project.output("app").resolve()}"'
    for error in (98, 200, 209, 221, 222, 223, 500):
        done = explain(error, SENTINEL=0).says("library", check, "cuda-arch run --")
        assert "CUDA_ARCH_GPUS" not in done.out
        assert "install driver" not in done.out
    explain(222, SENTINEL=0).warned("ptx-too-new")

    # The driver's word comes before the list.
    explain(209, "7.5", SENTINEL=0).says(check)
    explain(98, "12.0", SENTINEL=209).says("-DCUDA_ARCH_GPUS=12.0")
    assert "CUDA_ARCH_GPUS" not in explain(500, "8.0", SENTINEL=500).says(check).out
    explain(209, SENTINEL=209, CUDA_FORCE_PTX_JIT=1).says("unset CUDA_FORCE_PTX_JIT")

    # The list serves where the runtime does not start, or an earlier error sticks to it.
    for runtime in ({}, {"SENTINEL": 700}):
        for gpu in ("8.0", "8.6", "9.0", "9.1", "12.0", "14.0"):
            explain(209, gpu, **runtime).says("library", check)
        explain(222, "7.5", **runtime).warned("not-covered", "-DCUDA_ARCH_GPUS=7.5")
    explain(221, "12.0").warned("driver-broken", "libnvidia-ptxjitcompiler", "GPUS=12.0")
    explain(223, "12.0").says("unset CUDA_DISABLE_PTX_JIT", "GPUS=12.0")


def test_only_a_newer_driver_is_advised(project):
    need_no_real_driver()
    explain = explainer(project, "12.9")
    explain(35, cuda="11.8").warned("driver-too-old", "install driver 525")
    explain(36, cuda="12.8").warned("driver-too-old", "install driver 575")
    explain(222, "12.0", cuda="12.8").warned("ptx-too-new", "install driver 575", "GPUS=12.0")
    explain(200, cuda="12.2").warned("driver-too-old", "install driver 550", "--compress-mode")
    explain(200, cuda="12.2", SENTINEL=0).warned("driver-too-old", "library", "driver 550")
    explain(200, cuda="12.4").warned("driver-too-old", "install driver 575")

    assert "525" not in explain(35, cuda="12.8").warned("driver-too-old", "library").out
    for cuda in ("12.9", "13.0"):
        explain(36, cuda=cuda).warned("driver-too-old", "library", f"newer than CUDA {cuda}")
        for error in (35, 36, 200, 222):
            done = explain(error, "12.0", cuda=cuda, SENTINEL=error).says("To fix")
            assert "install driver" not in done.out
    done = explain(35, libraries=["nvml"]).warned("driver-broken", "libcuda.so.1", "620.10.01")
    assert "install driver" not in done.out


def test_the_driver_problems_of_the_probe_are_explained(project, tmp_path):
    need_no_real_driver()
    explain = explainer(project)
    for error in (100, 999):
        masked = {"CUDA_VISIBLE_DEVICES": 0}
        explain(error, FAKE_NVML_STATUS=9, **masked).warned("no-gpu", "not loaded", "modprobe")
        explain(error, FAKE_NVML_STATUS=4, **masked).warned("driver-broken", "no permission")
        explain(error, FAKE_NVML_STATUS=17, **masked).warned("no-gpu", "--gpus")
    explain(35, libraries=["nvml"], FAKE_NVML_STATUS=9).says("not loaded")
    explain(804, FAKE_NVML_STATUS=18).says("restart")
    compat = shutil.copytree(FAKE / "cuda", tmp_path / "compat")
    done = explain(803, libraries=[compat, "nvml"]).says(str(compat), "LD_LIBRARY_PATH")
    assert "restart" not in done.out
    (compat / "libcuda.so.1").rename(tmp_path / "libcuda.so.535.183.01")
    (tmp_path / "libcuda.so.1").symlink_to("libcuda.so.535.183.01")
    explain(100, libraries=[tmp_path, "nvml"], WSL_DISTRO_NAME="Debian").says("/usr/lib/wsl/lib")


def test_two_libraries_each_have_their_own(project):
    for name, source in (("a", "a.cpp"), ("b", "b.cu")):
        project.file(source, HEADER, f"void {name}() {{ puts(cuda_arch::diagnose(209).c_str()); }}")
    project.file("app.cpp", "void a(); void b(); int main() { a(); b(); }")
    project.write(
        INCLUDE,
        "project(app CXX CUDA)",
        "add_library(a SHARED a.cpp)",
        "add_library(b STATIC b.cu)",
        "set_property(TARGET b PROPERTY CUDA_SEPARABLE_COMPILATION ON)",
        "cuda_arch_guard(a)",
        "cuda_arch_guard(b)",
        "cuda_arch_target(a SUPPORTS 90a)",
        "add_executable(app app.cpp)",
        "target_link_libraries(app a b)",
    )
    project.configure(GPUS="9.0").quiet()
    project.build()
    run(project.output("app")).says("Built a,", "SASS for 90a, no PTX", "Built b,", "PTX for 90")
    assert "cuda_arch::probe::" not in run(tool("nm"), "-C", project.output("liba.so")).quiet().out


def test_it_needs_the_cuda_language(project):
    project.write(INCLUDE, "project(app CXX)", "add_executable(app a.cpp)", "cuda_arch_guard(app)")
    project.configure().refused("bad-input", "enable_language(CUDA)")
