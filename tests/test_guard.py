"""cuda_arch_guard without a GPU. test_gpu.py has the launches."""

from harness import INCLUDE, driver, need_no_real_driver, run

HEADER = "#include <cuda_arch/guard.hpp>\n#include <cstdio>\n#include <cstdlib>"
ERRORS = {
    "98": ["[not-covered]", "-DCUDA_ARCH_GPUS=8.6"],
    "100": ["[no-gpu]"],
    "209": ["[not-covered]", "-DCUDA_ARCH_GPUS=8.6"],
    "500": ["[not-covered]"],
    "222": ["[ptx-too-new]", "install driver"],
    "803": ["[driver-broken]", "restart"],
    "804": ["[driver-broken]", "cuda-compat"],
    "2": ["out of memory"],
}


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
        run(app, error, env=driver("8.6 RTX")).says(f"Error {error}", "RTX", built, *texts)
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


def test_it_needs_the_cuda_language(project):
    project.write(INCLUDE, "project(app CXX)", "add_executable(app a.cpp)", "cuda_arch_guard(app)")
    project.configure().refused("bad-input", "enable_language(CUDA)")
