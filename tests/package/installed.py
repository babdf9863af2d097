"""What every way of installing the tool with the module must give, outside the checkout."""

import contextlib
import shutil
import sys
from pathlib import Path

from harness import APP, PROJECT, ROOT, Project, driver, images, nvcc, run
from tool.support import must
from tool.watched import RELAX, USER, h100, launch, plugin

VERSION = (ROOT / "cmake" / "CudaArchSelect" / "VERSION").read_text().strip()
PIP = [sys.executable, "-m", "pip", "-q"]
OFFLINE = ["--no-build-isolation", "--no-deps", "--no-index"]


def environment(folder):
    """A new virtual environment, and the command that runs pip on it."""
    must(sys.executable, "-m", "venv", "--without-pip", folder)
    return [*PIP, "--python", folder / "bin" / "python"]


def copy_of_checkout(folder):
    def ignored(parent, names):
        built = ["build", "dist"] if Path(parent) == ROOT else []  # further down, build is a source
        return shutil.ignore_patterns(".*", "build-*", "__pycache__", *built)(parent, names)

    return shutil.copytree(ROOT, folder, ignore=ignored)


def module_of(program, prefix):
    module = Path(run(program, "module", cwd="/").quiet().out.removesuffix("\n"))
    assert module.is_file()
    assert module.is_relative_to(prefix)
    return module


def everything_works(program, prefix, folder):
    """Each command, and each part of the module that needs files beside it."""
    lines = [PROJECT, APP, "set_property(TARGET app PROPERTY CUDA_ARCHITECTURES 75)"]
    project = Project(folder / "theirs").write(*lines, "cuda_arch_guard(app)")
    gpu = driver("8.6")
    module = module_of(program, prefix)
    project.configure(env=gpu, CMAKE_PROJECT_INCLUDE_BEFORE=module, FORCE="ON").quiet()
    project.build()
    app = project.output("app")
    assert images(app) == {"86-real", "86-virtual"}
    run(program, "check", app, env=gpu).quiet().says("runs")
    assert run(program, "check", app, "--gpu", "T4").says("not-covered").code == 1

    compile_ = [nvcc(), "-arch=sm_75", "-c", "kernel.cu"]
    assert run(program, "build", "--", *compile_, env=gpu, cwd=project.source).code == 0
    assert images(project.source / "kernel.o") == {"86-real", "86-virtual"}

    with contextlib.chdir(folder):
        steps = ["start", plugin("libstale.so", (120, RELAX)), *launch()]
        done = run(program, "run", "--", USER, *steps, env=h100())
    assert done.says("relax(float*, int) did not run", "libstale.so").code == 1

    environment(folder / "other")
    shutil.copy(app, next(folder.glob("other/lib/*/site-packages")) / "kernels.so")
    assert run(program, "env", folder / "other", "--gpu", "T4").says("kernels.so").code == 1
