"""`cuda-arch build` puts nothing wrong into a cache, and takes nothing wrong from one."""

import os
import re
import shutil
import sys
import tarfile
from pathlib import Path

import pytest
from force.building import ONLY_86, fine, kernel, under
from harness import driver, expand, images, nvcc, run, tool
from tool.support import must, refused

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
COMPILE = ["-gencode=arch=compute_80,code=sm_80", "-c", "a.cu", "-o", "a.o"]
BACKEND = """
import os, subprocess, zipfile
def build_wheel(folder, config_settings=None, metadata_directory=None):
    subprocess.run([os.environ["COMPILER"], *{flags}], check=True)
    with zipfile.ZipFile(f"{{folder}}/demo-1-py3-none-any.whl", "w") as wheel:
        wheel.write("a.o")
        info = "demo-1.dist-info"
        wheel.writestr(info + "/METADATA", "Metadata-Version: 2.1\\nName: demo\\nVersion: 1\\n")
        wheel.writestr(info + "/WHEEL", "Wheel-Version: 1.0\\nTag: py3-none-any\\n")
        wheel.writestr(info + "/RECORD", "")
    return "demo-1-py3-none-any.whl"
"""


def unhooked(program):
    """Started through the loader, a program is to the hook what a static one is."""
    return [re.search(r"interpreter: (\S+)\]", must(tool("readelf"), "-l", program))[1], program]


def take_turns(command, variables, result="a.o", reset=lambda: None):
    """Plain and forced builds each get their own code, whichever filled the cache."""
    for gpu in None, "8.6", "8.9", None, "8.6":
        reset()
        if gpu:
            fine(under(*command, gpus=[gpu], **variables))
        else:
            assert run(*command, env=driver(**variables)).code == 0
        assert images(result) == (expand(gpu.replace(".", "")) if gpu else {"80-real"}), gpu


@pytest.mark.parametrize("form", ["launcher", "link", "script", "static"])
def test_ccache(tmp_path, form):
    kernel("a.cu")
    ccache = tool("ccache")
    Path("links").mkdir()
    Path("links/nvcc").symlink_to(ccache)
    Path("wrap").write_text(f'#!/bin/sh\nexec "{nvcc()}" "$@"\n')
    Path("wrap").chmod(0o755)
    start = {
        "launcher": [ccache, nvcc()],
        "link": ["links/nvcc"],
        "script": [ccache, "./wrap"],
        "static": [*unhooked(ccache), nvcc()],
    }[form]
    path = f"{Path(nvcc()).parent}:{os.environ['PATH']}"
    variables = {"CCACHE_DIR": tmp_path / "cache", "CCACHE_COMPILERTYPE": "nvcc", "PATH": path}
    take_turns([*start, *COMPILE], variables)
    counts = run(ccache, "--print-stats", env=driver(**variables)).out
    assert sum(map(int, re.findall(r"(?:direct|preprocessed)_cache_hit\s(\d+)", counts))) == 2


@pytest.mark.parametrize("form", ["dynamic", "static"])
def test_sccache(tmp_path, form):
    kernel("a.cu")
    sccache = tool("sccache")
    variables = {"SCCACHE_DIR": tmp_path / "cache", "SCCACHE_SERVER_UDS": tmp_path / "socket"}
    try:
        # The server starts under a run, and outlives it.
        fine(under(sccache, nvcc(), *COMPILE, **variables), "1 nvcc call built for 86")
        take_turns(
            [*(unhooked(sccache) if form == "static" else [sccache]), nvcc(), *COMPILE], variables
        )
        if form == "dynamic":
            run(sccache, "--zero-stats", env=driver(**variables))
            fine(under(sccache, nvcc(), *COMPILE, **variables))
            assert re.search(r"Cache misses +0\n", run(sccache, "-s", env=driver(**variables)).out)
            assert images("a.o") == ONLY_86
    finally:
        run(sccache, "--stop-server", env=driver(**variables))


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_wheels_built_from_a_source_archive(tmp_path, installer):
    kernel("demo-1/a.cu")
    Path("demo-1/backend.py").write_text(BACKEND.format(flags=COMPILE))
    Path("demo-1/pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
        '[project]\nname = "demo"\nversion = "1"\n'
    )
    Path("links").mkdir()
    with tarfile.open("links/demo-1.tar.gz", "w:gz") as archive:
        archive.add("demo-1")
    start = [sys.executable, "-m", "pip", "install"]
    if installer == "uv":
        start = [tool("uv"), "pip", "install", "--python", sys.executable]
    command = [*start, "--no-index", "-f", tmp_path / "links", "--target", "site", "demo"]
    variables = {f"{installer.upper()}_CACHE_DIR": tmp_path / "cache", "COMPILER": nvcc()}
    take_turns(command, variables, "site/a.o", lambda: shutil.rmtree("site", ignore_errors=True))
    assert list(Path("cache").rglob("*.whl"))  # the plain builds did use the cache


def test_pip_keeps_its_downloads(tmp_path):
    Path("cache/http-v2").mkdir(parents=True)
    script = 'touch "$("$0" -m pip cache dir)/http-v2/page"'
    fine(under("sh", "-c", script, sys.executable, PIP_CACHE_DIR=tmp_path / "cache"))
    assert Path("cache/http-v2/page").exists()
    for option in "--cache-dir=cache", "--cache=cache", "--isolated":
        command = [sys.executable, "-m", "pip", option, "--version"]
        refused(under(*command), "Add --no-cache-dir")
        fine(under(*command, "--no-cache-dir"))
