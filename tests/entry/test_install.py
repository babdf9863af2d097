"""Each install route, from outside the checkout and in a path with a space, builds the example."""

import json
import os
import re
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from harness import BUILD, CMAKE, INCLUDE, ROOT, driver, images, nvcc, run, tool
from package.installed import VERSION, copy_of_checkout, module_of

HELLO = "add_executable(app hello.cu)"
USE = ["include(CudaArchSelect)", "enable_language(CUDA)", HELLO]


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.code == 0, str(done)
    return done


def builds(project, *lines, **settings):
    project.write(*lines)
    shutil.copy(ROOT / "examples" / "hello" / "hello.cu", project.source)
    project.configure(env=driver("8.6"), **settings).quiet()
    project.build()
    assert images(project.output("app")) == {"86-real", "86-virtual"}


def package(kind, folder):
    cpack = Path(shutil.which(CMAKE)).with_name("cpack")
    succeed(cpack, "-G", kind, "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    return next(folder.glob("cuda-arch-select*"))


def test_install_and_find_package_after_a_move(project, tmp_path):
    succeed(CMAKE, "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")
    assert (prefix / "share/CudaArchSelect/templates/toolchains/jetson-thor.cmake").exists()
    lines = [f"find_package(CudaArchSelect {VERSION} REQUIRED)", "project(app CUDA)", HELLO]
    if (prefix / "bin" / "cuda-arch").exists():
        lines += ["cuda_arch_verify(app)", "cuda_arch_guard(app)"]
        module_of(prefix / "bin" / "cuda-arch", prefix)
    builds(project, *lines, CMAKE_PREFIX_PATH=prefix)
    too_new = project.write("find_package(CudaArchSelect 99 REQUIRED)", "project(app NONE)")
    assert too_new.configure().says(VERSION).code != 0


def test_fetchcontent_from_git(project, tmp_path):
    repository = copy_of_checkout(tmp_path / "the repository")
    git = [tool("git"), "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Release"]):
        succeed(*git, *step, cwd=repository)
    builds(
        project,
        "project(app NONE)",
        "include(FetchContent)",
        f'FetchContent_Declare(CudaArchSelect GIT_REPOSITORY "{repository.as_uri()}" GIT_TAG main)',
        "FetchContent_MakeAvailable(CudaArchSelect)",
        *USE,
    )


@pytest.mark.parametrize("way", ["function", "extern", "package"])
def test_include_works_outside_the_scope_that_fetched_it(project, tmp_path, way):
    fetch = f'add_subdirectory("{ROOT}" fetched)'
    if way == "package":
        succeed(CMAKE, "--install", BUILD, "--prefix", tmp_path / "prefix")
        fetch = f'find_package(CudaArchSelect REQUIRED PATHS "{tmp_path}/prefix")'
    project.file("extern/CMakeLists.txt", fetch)
    lines = ["function(fetch)", fetch, "endfunction()", "fetch()"]
    project.file("sub/CMakeLists.txt", "include(CudaArchSelect)")
    project.file("own/Own.cmake", 'message(STATUS "own module")')
    project.write(
        "project(app NONE)",
        'set(CMAKE_MODULE_PATH "${CMAKE_SOURCE_DIR}/own")',
        *(["add_subdirectory(extern)"] if way == "extern" else lines),
        "include(CudaArchSelect)",
        "include(Own)",
        'set(CMAKE_MODULE_PATH "${CMAKE_SOURCE_DIR}/own")',
        'include("${CMAKE_MODULE_PATH}/Own.cmake")',
        "add_subdirectory(sub)",
        "enable_language(CUDA)",
    )
    project.configure(GPUS="8.6").quiet().says("building for 86", "own module")


def test_a_module_path_with_a_backslash_survives_a_fetch(project):
    fetch = f'function(fetch)\nadd_subdirectory("{ROOT}" ours)\nendfunction()\nfetch()'
    lines = ["project(app NONE)", r"set(CMAKE_MODULE_PATH [[C:\modules]])", fetch]
    project.write(*lines, "include(CheckLanguage)", INCLUDE).configure().quiet()


def test_add_subdirectory_adds_nothing_unasked(project, tmp_path):
    copy_of_checkout(project.source / "third party")
    builds(
        project,
        "project(app NONE)",
        "enable_testing()",
        'add_subdirectory("third party")',
        "list(APPEND CMAKE_MODULE_PATH [[C:\\sdk]])",
        "list(POP_BACK CMAKE_MODULE_PATH)",
        "foreach(name BUILDSYSTEM_TARGETS TESTS SUBDIRECTORIES)",
        '  get_directory_property(found DIRECTORY "third party" ${name})',
        "  if(found)",
        '    message(FATAL_ERROR "${name}: ${found}")',
        "  endif()",
        "endforeach()",
        *USE,
    )
    cache = (project.binary / "CMakeCache.txt").read_text()
    assert not re.search("nlohmann|Python|CMAKE_CXX_COMPILER:", cache)
    succeed(CMAKE, "--install", project.binary, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


def test_a_copied_folder(project):
    for part in ("cmake", "detect/probe"):
        shutil.copytree(ROOT / part, project.source / "cuda arch" / part)
    path = 'list(APPEND CMAKE_MODULE_PATH "${CMAKE_SOURCE_DIR}/cuda arch/cmake")'
    builds(project, path, "project(app NONE)", *USE)


def unpacked_archive(folder):
    with tarfile.open(package("TGZ", folder / "out")) as archive:
        top = archive.getnames()[0].split("/")[0]
    (folder / "un packed").mkdir()
    succeed("tar", "-xf", archive.name, "-C", folder / "un packed")
    return folder / "un packed" / top


def test_the_archive(project, tmp_path):
    lines = ["project(app CUDA)", "find_package(CudaArchSelect REQUIRED)", HELLO]
    builds(project, *lines, CMAKE_PREFIX_PATH=unpacked_archive(tmp_path))


def test_the_archives_tool_needs_only_glibc(tmp_path):
    if "CUDA_ARCH_STATIC_TOOL:BOOL=ON" not in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("the tool is not built with CUDA_ARCH_STATIC_TOOL")
    program = unpacked_archive(tmp_path) / "bin" / "cuda-arch"
    needed = re.findall(r"NEEDED +(\S+?)[.-]", run("objdump", "-p", program).out)
    assert "libc" in needed
    assert set(needed) <= {"libc", "libm", "libdl", "libpthread", "ld"}
    (tmp_path / "k.ptx").write_text(".version 8.0\n.target sm_80\n.visible .entry k() { ret; }\n")
    done = run(program, "check", tmp_path / "k.ptx", "--gpu", "9.0", env={"PATH": ""})
    done.quiet().says("jit")


def test_the_debian_package(project, tmp_path):
    tool("dpkg-shlibdeps")
    deb = package("DEB", tmp_path / "out")
    succeed("dpkg-deb", "--info", deb).says("Package: cuda-arch-select", f"Version: {VERSION}")
    succeed("dpkg-deb", "--extract", deb, tmp_path / "un packed")
    lines = ["project(app NONE)", "find_package(CudaArchSelect REQUIRED)", *USE]
    builds(project, *lines, CMAKE_PREFIX_PATH=tmp_path / "un packed" / "usr")


def test_the_wheel_under_scikit_build_core(project, tmp_path):
    pytest.importorskip("hatchling")
    pytest.importorskip("scikit_build_core")
    pip = [sys.executable, "-m", "pip", "-q"]
    offline = ["--no-build-isolation", "--no-deps", "--no-index"]
    succeed(*pip, "install", *offline, "--target", tmp_path / "site packages", ROOT)
    record = next((tmp_path / "site packages").glob("*.dist-info/RECORD")).read_text()
    assert "cuda-arch/" not in record

    project.write("project(app NONE)", *USE, "install(TARGETS app DESTINATION .)")
    shutil.copy(ROOT / "examples" / "hello" / "hello.cu", project.source)
    project.file(
        "pyproject.toml",
        "[build-system]",
        f"requires = {json.dumps(['scikit-build-core', 'cuda-arch-select'])}",
        'build-backend = "scikit_build_core.build"',
        '[project]\nname = "app"\nversion = "1"',
    )
    env = driver("8.6", PYTHONPATH=tmp_path / "site packages", CUDACXX=nvcc())
    env["CMAKE_EXECUTABLE"] = os.fspath(shutil.which(CMAKE))
    succeed(*pip, "wheel", *offline, "-w", tmp_path, project.source, env=env)
    with zipfile.ZipFile(next(tmp_path.glob("app-*.whl"))) as wheel:
        assert images(wheel.extract("app", tmp_path)) == {"86-real", "86-virtual"}
