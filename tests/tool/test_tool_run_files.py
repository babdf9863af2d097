"""`cuda-arch run` where the log cannot be relied on, so that files are judged."""

from pathlib import Path

import pytest
from harness import driver, need_no_real_driver, toolkit
from tool.support import build, must
from tool.watched import (
    LAUNCH_12,
    USER,
    before_575,
    blamed,
    fine,
    h100,
    launch,
    no_code,
    play,
    playing,
    plugin,
    returned,
    stale,
    watch,
)

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
JUDGED = [("libstale.so", [])]
EAGER = h100(CUDA_MODULE_LOADING="EAGER")


def spare():
    """Loads on an H100, but for a kernel that is only for later GPUs."""
    return plugin("libspare.so", (80, "general"), ("100a", "special"))


def test_a_driver_before_575():
    done = play(fine(), stale(), env=before_575(), code=1)
    done.says("File libstale.so", "Kernels relax(float*, int)", "were judged instead")
    assert (blamed(done), done.report["faults"][0]["evidence"]) == (JUDGED, "loaded")
    done = play(fine(), env=before_575(), code=0).says(
        "no fault was found in 1 process.", "were judged instead"
    )
    assert done.err.count("\n") == 1
    play(env=before_575(CUDA_VISIBLE_DEVICES=""), code=1).says("CUDA cannot start [no-gpu]")
    play(env=before_575(FAKE_CUDA_STATUS=999), code=1).says("[driver-broken]", "error 999")
    play(stale(), "remove=libstale.so", env=before_575()).says("libstale.so")
    play(fine(), "die", env=before_575()).says("may have been missed", "ended abruptly")
    unloading = [USER, "start", fine(), "close"]
    assert "missed" not in watch(*unloading, env=before_575(), code=0).err
    watch("env", "-u", "LD_PRELOAD", *unloading, env=before_575()).says("unloaded a library")
    play(fine(), env=before_575(CUDA_DISABLE_PTX_JIT=1), code=1).says("unset CUDA_DISABLE_PTX_JIT")
    play(fine(), env=before_575(CUDA_FORCE_PTX_JIT=1), code=0)


def test_before_575_a_file_is_seen_before_it_goes():
    library = stale()
    for going in "close", "_exit":
        done = play(library, going, env=before_575(), code=1)
        assert blamed(done) == JUDGED
        assert "abruptly" not in done.err
    assert watch("printenv", "LD_PRELOAD").out == ""  # a driver with a log needs none

    Path("sanitized.c").write_text("#include <unistd.h>\nint main() { _exit(3); }")
    must("gcc", "-fsanitize=address", "sanitized.c", "-o", "sanitized")
    watch("./sanitized", env=before_575(), code=3)


def test_what_one_fix_mends_is_told_once():
    names = ["libcublas.so.12", "libcufft.so.11", "libown.so", "libmine.so"]
    done = play(*map(stale, names), env=h100(cuda="14.0"), code=1)
    assert (len(blamed(done)), done.err.count("To fix")) == (4, 3)
    done.says("File libown.so", "File libmine.so", "fail in the same way: libcufft.so.11.")


def test_a_file_is_judged_while_it_is_loaded():
    with playing(stale(), "await=go", "close", "die", env=before_575()) as run:
        assert "was loaded" in run.stderr.readline()
    assert (run.returncode, "libstale.so" in run.rest) == (-9, True)


def test_a_driver_newer_than_any_seen():
    newer = h100(cuda="14.1", version="700.10")
    assert blamed(play(stale(), env=newer, code=1).says("newer than any")) == JUDGED
    heard = play(stale(), *launch(), env=newer, code=1)
    assert blamed(heard) == [("libstale.so", ["relax(float*, int)"])]
    assert play(fine(), env=newer, code=0).says("judged too").err.count("\n") == 1


def test_eager_loading_of_code_that_nobody_wants_is_no_fault():
    cudnn = plugin("libcudnn_engines_precompiled.so.9", (80, "general"), (120, "other"))
    steps = [cudnn, *launch("other"), spare(), *no_code(), *LAUNCH_12, *launch("special")]
    for options in [], ["--stop"]:
        done = play(*steps, "print=end", env=EAGER, options=options, code=0).says("Eager loading")
        assert (done.out, done.err.count("\n")) == ("end\n", 1)
    assert blamed(play(spare(), *launch("special"), code=1)) == [("libspare.so", ["special"])]


def test_eager_loading_hides_no_fault():
    named = play(stale(), *launch(), env=EAGER, code=1)
    assert blamed(named) == [("libstale.so", ["relax(float*, int)"])]
    assert blamed(play(stale(), fine(), *no_code(), env=EAGER, code=1)) == JUDGED
    play(fine(), *no_code(), *returned(209, "cuModuleLoadData"), env=EAGER, code=1)
    play(fine(), *launch("made_at_run_time")[:-1], env=EAGER, code=1)


def test_a_package_may_load_code_for_other_gpus():
    site = "venv/lib/python3.12/site-packages"
    steps = [fine(f"{site}/ops/_C.so"), plugin(f"{site}/ops/_blackwell.so", ("100a", "special"))]
    Path("venv/pyvenv.cfg").touch()
    Path(site, "ops-1.0.dist-info").mkdir()
    Path(site, "ops-1.0.dist-info/RECORD").write_text("ops/_C.so,,\nops/_blackwell.so,,\n")
    play(*steps, env=before_575(), code=0).says("_blackwell.so does not load", "other GPUs")
    play(*steps, *launch("special"), code=1).says("special did not run", "Package ops 1.0")


def test_a_bare_failure_in_a_library_of_nvidias_is_judged_by_its_file():
    cublas = plugin("libcublasLt.so.11", (80, "general"), (120, "other"))
    play(cublas, *no_code(), code=0).says("may never use")
    play(stale("libcublas.so.11"), *no_code(), code=1)


def test_a_library_of_nvidias_may_probe_for_the_kernels_of_other_gpus():
    nccl = plugin("libnccl.so.2", (80, "general"), ("100a", "special"))
    done = play(nccl, *launch("special"), "print=end", options=["--stop"], code=0)
    assert (done.says("on purpose").out, done.err.count("\n")) == ("end\n", 1)
    play(stale("libcudnn.so.9"), *launch(), code=1).says("install a release of NVIDIA's")


def test_silence_is_not_a_pass():
    for command in ["true"], ["env", "-u", "CUDA_INJECTION64_PATH", USER, "start"]:
        done = watch(*command, code=0).says("nothing was checked", "never started", "never arrived")
        assert done.report["processes"] == []
        assert "no kernel failed" not in done.err
    watch("true", env=before_575(), code=0).says("code from CUDA 13 or later stops unheard")


def test_a_runtime_that_is_too_new_never_reaches_the_driver(tmp_path):
    nvcc = toolkit("13")
    driver_575 = h100(cuda="12.9", version="575.57.08")
    flags = ["-shared", "-Xcompiler=-fPIC", f"-L{Path(nvcc).parent.parent}/lib"]
    build(tmp_path / "libnew.so", "90-real", *flags, compiler=nvcc)
    done = play(fine(), "open=./libnew.so", env=driver_575, code=1)
    assert blamed(done.says("[driver-too-old]", "update the driver")) == [("libnew.so", [])]
    assert play(stale(), env=driver_575, code=0).err.count("\n") == 1

    Path("app.cpp").write_text("int main() {}")
    must("g++", "app.cpp", "-Wl,--no-as-needed", tmp_path / "libnew.so", "-o", "app")
    done = watch("./app", env=driver_575, code=1).says(
        "cannot start CUDA", "File libnew.so", "from the files"
    )
    assert done.report["faults"][0]["evidence"] == "program"
    watch("./app", code=0).says("nothing was checked")
    watch("./app", env=driver("8.0"), code=0).says("see: cuda-arch check ./app")
    need_no_real_driver()
    watch("./app", env=driver(libraries=()), code=0).says(
        "nothing was checked", "no NVIDIA driver was found"
    )
