"""`cuda-arch run` with NVIDIA's real library, and from the wheels: on glibc 2.17, Arm and Wine."""

import json
import os
import re
from pathlib import Path

import pytest
import wine
from harness import ROOT, need_no_real_driver, run, tool, toolkit
from tool.support import build, must, unpacked
from tool.watched import NOISE, SOUND, before_575, fine, h100, launch, no_code, stale, watch

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
SOURCES = ROOT / "tests" / "fake_driver"
TOLD = "relax(float*, int) did not run on NVIDIA H100 (9.0)"


def real_drivers():
    return (os.environ.get("TEST_DRIVERS") or pytest.skip("cuda-compat is not here")).split(":")


def test_the_real_driver_loads_the_listener_and_logs_to_it(tmp_path):
    need_no_real_driver()
    app = build(tmp_path / "app", "80-real", compiler=toolkit("12.4"), main=True)
    for folder in real_drivers():
        done = watch("env", f"LD_LIBRARY_PATH={folder}", app, env={"LD_LIBRARY_PATH": ""}, code=1)
        (fault,), (process,) = done.report["faults"], done.report["processes"]
        assert (fault["evidence"], fault["error"], process["log"]) == ("log", 100, True)
        assert process["cuda"] in ("12.9", "13.2")
        done.says("CUDA cannot start [no-gpu]")


def test_the_real_driver_never_hears_of_a_newer_runtime(tmp_path):
    need_no_real_driver()
    app = build(tmp_path / "app", "80-real", compiler=toolkit("13.2"), main=True)
    done = watch(app, env={"LD_LIBRARY_PATH": real_drivers()[0]})
    assert done.says("nothing was checked", "could not have started").report["processes"] == []


def test_the_real_drivers_have_the_texts_that_are_matched():
    header = (ROOT / "detect/cuda-arch/run/listener/log_lines.hpp").read_text()
    text = dict(re.findall(r'const char\* k(\w+) = "(.*?)";', header))
    lines = [
        "{NoCodeLine}%d",
        "{KernelLine}%s) cannot be found in library",
        "{ReturnLine}%d (%s{ReturnCall}cuInit",
        "{ReturnLine}%d (%s{ReturnCall}cuLibraryGetKernel",
    ]
    for folder in real_drivers():
        library = Path(folder, "libcuda.so.1").read_bytes()
        for line in lines:
            assert library.count(line.format(**text).encode()), line


@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
def test_the_listener_loads_on_glibc_2_17(tmp_path, processor):
    program = unpacked(processor, tmp_path)
    compilers = Path(os.environ.get("TEST_OLD_COMPILERS") or pytest.skip("glibc 2.17 is not here"))
    triple = f"{processor}-conda-linux-gnu"
    old = compilers / f"gcc-{processor}" / triple / "sysroot"
    compiler = str(compilers / f"gcc-{processor}" / "bin" / f"{triple}-g++")
    static = ["-static-libstdc++", "-static-libgcc", "-ldl"]
    loader = next((old / "lib64").glob("ld-linux*"))
    must(compiler, SOURCES / "user.cpp", *static, f"-Wl,-dynamic-linker,{loader}", "-o", "user")
    shared = ["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", *static]
    must(compiler, SOURCES / "cuda.cpp", *shared, "-o", "libcuda.so.1")
    unwinder = Path(must(compiler, "-print-libgcc-file-name").strip()).parent
    emulator = [] if processor == "x86_64" else [tool(f"qemu-{processor}"), "-L", old]

    def play(*steps, **driver):
        env = h100(**driver) | {"LD_LIBRARY_PATH": str(tmp_path)}
        user = [
            "env",
            f"LD_LIBRARY_PATH={old}/lib64:{unwinder}:{tmp_path}",
            *emulator,
            "./user",
        ]
        return run(*emulator, program, "run", "--", *user, "start", *steps, env=env)

    steps = [fine(compiler=compiler, flags=static), *NOISE, stale(compiler=compiler, flags=static)]
    sound = play(*steps)
    assert (sound.code, sound.err) == (0, SOUND)
    assert play(*steps, *launch()).says(TOLD, "File libstale.so").code == 1
    assert play(*steps, *no_code()).says("File libstale.so").code == 1  # by the stack alone
    assert play(*steps, cuda="14.0").says("File libstale.so").code == 1


def test_on_windows(tmp_path):
    exe = unpacked("win_amd64", tmp_path)
    folder = tmp_path / "données 日本"
    folder.mkdir()
    os.chdir(folder)
    must(tool(wine.MINGW), SOURCES / "user.cpp", "-static", "-s", "-o", "user.exe")
    good, bad = fine("fine.dll", compiler=wine.MINGW), stale("stale.dll", compiler=wine.MINGW)

    def watched(*words, env=None):
        return wine.run(exe, "run", *words, env=env or h100(), cwd=folder)

    user = ["--", "user", "start"]
    sound = watched(*user, bad, good, *NOISE, 'print=a "b" c\\', "exit=7")
    assert (sound.code, sound.out, sound.err) == (7, 'a "b" c\\\n', SOUND)
    done = watched("--json", "résumé.json", *user, good, bad, *launch()).says(
        TOLD, "File stale.dll"
    )
    (fault,) = json.loads(Path("résumé.json").read_text())["faults"]
    assert (done.code, fault["path"].endswith("données 日本\\stale.dll")) == (1, True)
    assert watched(*user, bad, *launch(), "die").says(TOLD).code == 137
    for steps in launch(), no_code():
        assert watched("--stop", *user, bad, *steps, "await=never").says("stale.dll").code == 1

    Path("both.bat").write_text(f'@user start "{bad}" "{no_code()[-1]}"\r\n@exit 0\r\n')
    assert watched("--", "both").says("File stale.dll").code == 1
    watched("--", "cmd", "/c", "echo").says("nothing was checked")
    assert watched("--", "absent").says("not on PATH").code == 127

    old = ["-shared", "-static", "-s", "-DWITHOUT_LOG", "-o", "nvcuda.dll"]
    must(wine.MINGW, SOURCES / "cuda.cpp", *old)
    assert watched(*user, bad, env=before_575()).says("File stale.dll", "judged instead").code == 1
