"""Runs the code that the manual shows, as it is written, on a machine with a fake H100."""

import os
import re
import shlex
import shutil
import sys
import tomllib
import zipfile
from pathlib import Path
from typing import NamedTuple

import pytest
from harness import APP, CMAKE, PROJECT, ROOT, driver, images, need_cmake, nvcc, run, tool, toolkit
from package.installed import VERSION, copy_of_checkout, environment
from tool import watched
from tool.support import build, must, program, wheel

FORCED = {"90-real", "90-virtual"}


class Block(NamedTuple):
    page: str
    language: str
    text: str


BLOCKS = [
    Block(page.stem, *found)
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    for found in re.findall(r"```(\w*)\n(.*?)```", page.read_text(), re.DOTALL)
    if found[0] not in ("text", "json")
]

# By a part of a block: the test that runs it, since it builds the tool or needs another system.
ELSEWHERE = {
    "scripts/install": "package/test_wheels.py::test_the_install_script",
    "git+<url>": "package/test_wheels.py::test_it_installs_from_a_git_url",
    "cpack": "entry/test_install.py::test_the_debian_package",
    "scripts/example": "package/test_docs.py::test_the_example_script",
    "CMAKE_MODULE_PATH": "package/test_docs.py::test_the_readmes_three_lines",
    "for /f": "tool/test_tool_windows.py::test_the_manuals_command",
}


class Reader:
    """Someone with the tool on PATH, in the folder of a project that is built for another GPU."""

    def __init__(self, project):
        need_cmake(3, 24)
        self.project, self.folder = project, project.source
        lines = [PROJECT, "set(CMAKE_CUDA_ARCHITECTURES 80-real)", APP]
        project.write(*lines, "install(TARGETS app DESTINATION .)")
        (self.folder / "CudaArchSelect").symlink_to(ROOT)
        project.file("pasted.txt", "GPU 0: Tesla T4 (UUID: GPU-0)")
        project.file("bin/srun", "#!/bin/sh", "shift", 'exec "$@"').chmod(0o755)
        (self.folder / "bin" / "cmake").symlink_to(shutil.which(CMAKE))
        folders = [self.folder / "bin", program().parent, Path(toolkit("13.0")).parent]
        path = os.pathsep.join(
            map(str, [*folders, Path(sys.executable).parent, os.environ["PATH"]])
        )
        self.env = driver("9.0 NVIDIA H100 80GB HBM3", cuda="13.0", version="580.178.04", PATH=path)
        self.env |= {"CUDACXX": toolkit("13.0"), "PIP_NO_INDEX": "1"}

    def types(self, text):
        return run("bash", "-ec", f"exec 2>&1\n{text}", env=self.env, cwd=self.folder)

    def succeeds(self, text):
        done = self.types(text)
        assert done.code == 0, str(done)
        return done

    def has_built(self):
        return images(self.project.output("app"))

    def owns_the_project(self):
        self.project.write(f'include("{ROOT}/cmake/CudaArchSelect.cmake")', PROJECT, APP)

    def compile(self, name, entries, *flags, **more):
        return build(self.folder / name, entries, *flags, compiler=toolkit("13.0"), **more)

    def ships(self, entries):
        (self.folder / "dist").mkdir(exist_ok=True)
        with zipfile.ZipFile(self.folder / "dist" / "app.whl", "w") as archive:
            archive.write(self.compile("k.o", entries, "-c"), "app/k.o")

    def activates_an_environment(self):
        pip = " ".join(f"'{word}'" for word in environment(self.folder / "venv"))
        self.project.file("venv/bin/pip", "#!/bin/sh", f'exec {pip} "$@"').chmod(0o755)
        self.env["PATH"] = f"{self.folder}/venv/bin:{self.env['PATH']}"
        self.env["UV_CACHE_DIR"] = str(self.folder / "uv")


def prints(reader, text):
    """A console block: commands after "$ ", each with a part of its output. "..." is any text."""
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        printed = reader.types(command).out
        parts = [re.escape(part.strip("\n")) for part in shown.split("...")]
        assert re.search(".*".join(parts), printed, re.DOTALL), printed


def a_failing_program(reader, text):
    reader.compile("app", "80-real", main=True)
    prints(reader, text)


def a_stale_object(reader, text):
    reader.compile("app", "90-real", reader.compile("stale.o", "80-real", "-c"), main=True)
    prints(reader, text)


def a_silent_failure(reader, text):
    source = reader.project.file("solver.cu", "__global__ void relax(float*, int) {}", watched.CALL)
    flags = ["-shared", "-Xcompiler=-fPIC", "-gencode=arch=compute_80,code=sm_80"]
    must(nvcc(), source, *flags, "-o", reader.folder / "libsolver.so")
    steps = [watched.USER, "start", "open=./libsolver.so", *watched.launch()]
    reader.project.file("solver", "#!/bin/sh", shlex.join(map(str, steps))).chmod(0o755)
    prints(reader, text)


def unforced(reader, text):
    assert reader.types(text).says("[not-covered]", "CMakeLists.txt", "CUDA_ARCH_FORCE").code == 1


def forced(reader, text):
    reader.succeeds(text + "cmake --build build")
    assert reader.has_built() == FORCED


def own_project(*said):
    def check(reader, text):
        reader.owns_the_project()
        commands = re.sub(r"^RUN ", "", re.sub(r"^ARG ", "export ", text, flags=re.M), flags=re.M)
        reader.succeeds(commands).says(*said)

    return check


def a_makefile(reader, text):
    reader.project.file("Makefile", "build/app:", "\tmkdir build; nvcc -arch=sm_80 main.cu -o $@")
    reader.succeeds(text).says("built for 90")
    assert reader.has_built() == FORCED


def pip_builds_the_project(reader, text):
    pytest.importorskip("scikit_build_core")
    backend = '[build-system]\nrequires = []\nbuild-backend = "scikit_build_core.build"'
    reader.project.file("pyproject.toml", backend, '[project]\nname = "app"\nversion = "1"')
    # For pip, this 0 turns isolation off.
    reader.env |= {"PIP_NO_BUILD_ISOLATION": "0", "PIP_TARGET": str(reader.project.binary)}
    reader.succeeds(text)
    assert reader.has_built() == FORCED


def torch_list(reader, text):
    assert reader.succeeds(text + "printenv TORCH_CUDA_ARCH_LIST").out.endswith("\n9.0+PTX\n")


def fetched(reader, text):
    clone = copy_of_checkout(reader.folder.parent / "repository")
    git = [tool("git"), "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Release"], ["tag", f"v{VERSION}"]):
        must(*git, *step, cwd=clone)
    stand_in = """include(FetchContent)
        function(CPMAddPackage keyword name)
          FetchContent_Declare(${name} ${ARGN})
          FetchContent_MakeAvailable(${name})
        endfunction()"""
    reader.project.write("project(app NONE)", stand_in, text.replace("<url>", clone.as_uri()), APP)
    forced(reader, "cmake -B build\n")


def superbuild(reader, text):
    reader.project.file("solver/CMakeLists.txt", (reader.folder / "CMakeLists.txt").read_text())
    shutil.copy(reader.folder / "main.cu", reader.folder / "solver")
    reader.project.write("project(all NONE)", f'set(CMAKE_MODULE_PATH "{ROOT}/cmake")', text)
    forced(reader, "cmake -B build\n")


def gate(reader, text):
    reader.ships("80-real;90-real")
    reader.succeeds(text)
    reader.ships("90-real")
    assert reader.types(text).says("80-real").code == 1


def cibuildwheel(reader, text):
    (reader.folder / "wheels").mkdir()
    shutil.copy(wheel("x86_64"), reader.folder / "wheels")
    reader.activates_an_environment()
    options = tomllib.loads(text)["tool"]["cibuildwheel"]["linux"]
    reader.succeeds(options["before-test"].format(project="."))
    assert (reader.folder / "venv" / "bin" / "cuda-arch").exists()
    gate(reader, options["test-command"].format(wheel="dist/app.whl"))


def a_release(reader, text):
    tool("uvx")
    shutil.copy(wheel("x86_64"), reader.folder)
    reader.activates_an_environment()
    reader.succeeds(text + "cuda-arch module").says("H100", "venv/lib")


def a_paste(reader, text):
    reader.succeeds(text + "cat machine.json").says('"7.5"')


def cross(reader, text):
    tool("aarch64-linux-gnu-g++")
    cross_toolkit = os.environ.get("TEST_CROSS_TOOLKIT") or pytest.skip("no toolkit for Arm")
    reader.env["CUDACXX"] = f"{cross_toolkit}/bin/nvcc"
    reader.folder = copy_of_checkout(reader.folder.parent / "clone")
    reader.succeeds(text).says("building for 87")


# By a part of a block: how it is run. The first that fits counts.
CHECKS = {
    "$ cuda-arch run": a_silent_failure,
    "$ cuda-arch check app --gpu": a_stale_object,
    "$ cuda-arch check app": a_failing_program,
    "$ cmake": prints,
    "build -- make": a_makefile,
    "pip install --no-cache-dir": pip_builds_the_project,
    "ExternalProject_Add": superbuild,
    "-DCUDA_ARCH_FORCE=ON": forced,
    "-DCMAKE_PROJECT_TOP_LEVEL_INCLUDES": unforced,
    "TORCH_CUDA_ARCH_LIST": torch_list,
    "GIT_REPOSITORY": fetched,
    "ARG ": own_project("is built for 89"),
    "POLICY=portable": own_project("building for 80-real;86-real"),
    "srun": own_project("building for 75-real;90"),
    "cibuildwheel": cibuildwheel,
    "dist/*.whl": gate,
    "pip install cuda_arch": a_release,
    "pasted.txt": a_paste,
    "--preset": cross,
}


def entry_for(block, table):
    return next((entry for part, entry in table.items() if part in block.text), None)


def test_every_block_is_run():
    assert [b for b in BLOCKS if not entry_for(b, ELSEWHERE | CHECKS)] == []
    for part, test in ELSEWHERE.items():
        file, name = test.split("::")
        assert f"def {name}" in (ROOT / "tests" / file).read_text()
        assert any(part in block.text for block in BLOCKS)


@pytest.mark.parametrize(
    "block", [b for b in BLOCKS if not entry_for(b, ELSEWHERE)], ids=lambda block: block.page
)
def test_it_works_as_shown(project, block):
    entry_for(block, CHECKS)(Reader(project), block.text)
