"""`cuda-arch run`: what it makes of the driver's log."""

import re
import shutil
from pathlib import Path

import pytest
from harness import driver, nvcc, run
from tool.support import build, cuda_arch, gencode, must, program
from tool.watched import (
    CALL,
    LAUNCH_12,
    NOISE,
    RELAX,
    SOUND,
    USER,
    blamed,
    fine,
    h100,
    launch,
    no_code,
    not_found,
    play,
    plugin,
    returned,
    said,
    stale,
    watch,
)

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
STALE = [("libstale.so", ["relax(float*, int)"])]


def test_it_names_the_kernel_and_its_file():
    done = play(fine(), *NOISE, stale(), "cd=/", *NOISE, *launch(), "print=result", code=1)
    check = cuda_arch("check", "libstale.so", env=h100()).out
    rebuild = re.search(r"To fix libstale.so: (.*)\.", check)[1]
    assert done.out == "result\n"
    assert done.err.splitlines() == [
        "cuda-arch: relax(float*, int) did not run on NVIDIA H100 (9.0) [not-covered]",
        "  File       libstale.so",
        "  Built for  compute_120",
        f"To fix: {rebuild}, or build under `cuda-arch build --`.",
    ]
    (fault,) = done.report["faults"]
    assert (fault["evidence"], fault["error"], fault["gpu"]["capability"]) == ("log", 209, "9.0")
    assert fault["built_for"] == [{"kind": "ptx", "arch": "120"}]
    assert fault["processes"] == [process["id"] for process in done.report["processes"]]


def test_a_sound_run_gets_one_line_whatever_it_has_loaded():
    done = play(stale(), fine(), *NOISE, "exit=7", code=7)
    assert (done.err, done.report["faults"], done.report["notes"]) == (SOUND, [], [])


def test_every_wording_of_a_failure_counts():
    library = stale()
    separable = [*no_code(), *no_code(), *said(f"Kernel ({RELAX}) cannot be found in library")]
    for named in separable + returned(500, "cuLibraryGetKernel"), separable, not_found():
        assert blamed(play(library, *named, code=1)) == STALE
    variable = no_code() + returned(209, "cuLibraryGetGlobal")
    for unnamed in LAUNCH_12, variable, no_code():  # the last is all that CUDA 11.8 causes
        done = play(library, *NOISE[:5], *unnamed, *NOISE[3:4], code=1)
        assert blamed(done) == [("libstale.so", [])]
        done.says("device code did not load", "Kernels relax(float*, int)")


def test_sass_with_only_variables_or_compiled_separately(tmp_path):
    Path("call.cpp").write_text(CALL)
    Path("table.cu").write_text("__constant__ int table[4];")
    shared = ["call.cpp", "-shared", "-Xcompiler=-fPIC"]
    must(nvcc(), "table.cu", *gencode("80-real"), *shared, "-o", "libtable.so")
    for call in "cuLibraryGetGlobal", "cuLibraryGetModule":
        done = play("open=./libtable.so", *no_code(), *returned(209, call), code=1)
        done.says("File libtable.so", "Built for sm_80")

    piece = build(tmp_path / "piece.o", "80-real", "-dc", "-Xcompiler=-fPIC")
    build(tmp_path / "libk.so", "80", "-rdc=true", piece, *shared)  # its own piece has PTX
    done = play("open=./libk.so", *launch("_Z11libk_kernelPi", 500), code=1)
    assert blamed(done.says("Built for sm_80 Sources piece")) == [
        ("libk.so", ["libk_kernel(int*)"])
    ]


def test_a_fault_is_told_once():
    library = plugin("libstale.so", (120, RELAX), (120, "other"))
    steps = ["start", library, *launch(), *launch(), *launch("other")]
    done = watch("sh", "-c", '"$@"; "$@"; "$@"', "sh", USER, *steps, code=1)
    assert blamed(done) == [("libstale.so", ["relax(float*, int)", "other"])]
    assert len(done.report["faults"][0]["processes"]) == 3
    assert done.err.count("did not run") == done.err.count("To fix") == 1
    done.says("other kernels that did not load: other.")


def test_each_file_is_told_even_at_the_address_of_the_last():
    steps = [stale("liba.so"), *launch(), "close", stale("libb.so"), *launch()]
    assert [name for name, _ in blamed(play(*steps, code=1))] == ["liba.so", "libb.so"]


def test_it_tells_the_list_of_the_kernel_that_was_wanted():
    library = plugin("libmixed.so", (80, "general"), (100, "first"), (120, "second"))
    done = play(library, *launch("second"), code=1).says("Built for compute_120")
    assert "compute_100" not in done.err


def test_it_finds_the_kernel_that_another_file_launched():
    assert blamed(play(stale(), fine(), *launch(), code=1).says("Asked by libfine.so")) == STALE
    done = play(stale(), fine(), *LAUNCH_12, code=1).says("Asked by libfine.so")
    assert blamed(done) == [(None, [])]
    done.says("Suspect libstale.so")


def test_it_invents_nothing_for_code_that_no_file_holds():
    handed_over = no_code() + returned(209, "cuModuleLoadData")
    for steps in launch("made_at_run_time"), handed_over:
        done = play(stale(), *steps, code=1).says("Asked by libstale.so", "holds no such code")
        assert not re.search("Built for|120|rebuild|Suspect", done.err)
        done.says("To fix: have that code compiled for sm_90.")
        assert done.report["faults"][0]["path"] is None
    play(fine(), *no_code(), *returned(222, "cuLinkAddData_v2"), code=1).says("[ptx-too-new]")
    play(fine(), *no_code(), *returned(218, "cuModuleLoadData"), code=1).says("PTX is not valid")


def test_a_name_that_the_driver_cut_is_completed_from_the_file():
    name = "k" * 300
    mangled = f"_Z300{name}v"
    done = play(plugin("liblong.so", (120, mangled)), *launch(mangled), code=1)
    assert blamed(done) == [("liblong.so", [f"{name}()"])]
    done = play(plugin("libtwo.so", (120, mangled), (120, f"_Z300{name}i")), *launch(mangled))
    assert blamed(done) == [("libtwo.so", [f"{name}(..."])]


def test_it_names_the_gpu_of_the_failure():
    env = h100("7.5 Tesla T4")
    steps = [fine(), *launch("fine", capability=75), plugin("libb.so", (80, "b")), *not_found("b")]
    done = play(*steps, env=env, code=1)
    assert [fault["gpu"]["name"] for fault in done.report["faults"]] == ["Tesla T4"] * 2


def test_a_setting_that_stops_the_jit_is_the_cause():
    library = fine()
    for name, error in ("DISABLE_PTX_JIT", 223), ("DISABLE_JIT", 223), ("FORCE_PTX_JIT", 209):
        done = watch(
            "env", f"CUDA_{name}=1", USER, "start", library, *launch("fine", error), code=1
        )
        done.says("File libfine.so", "Built for compute_80", f"To fix: unset CUDA_{name}")
    spare = plugin("libspare.so", (80, "general"), ("100a", "special"))
    unnamed = [*no_code(), *returned(223, "cuLibraryGetModule")]
    play(spare, *unnamed, code=1).says("Built for compute_80", "unset CUDA_DISABLE_PTX_JIT")
    play(library, *launch("fine", 221), code=1).says("[driver-broken]", "ptxjitcompiler")
    play(library, *launch("fine", 218), code=1).says("should suit 9.0 (error 218)", "90-real")


def test_errors_of_the_driver_get_the_words_of_detect():
    for env in driver(), h100(CUDA_VISIBLE_DEVICES="3"):
        words = re.search(r"No GPU: (.*)", cuda_arch("detect", env=env).out)[1]
        play(env=env, code=1).says(f"cuda-arch: CUDA cannot start [no-gpu]: {words}")
    for error in 802, 803, 804, 999:
        asking_cuda = h100(FAKE_CUDA_STATUS=error, CUDA_VISIBLE_DEVICES=0)
        words = re.search(r"GPU: (.*)", cuda_arch("detect", env=asking_cuda).out)[1]
        done = watch("env", f"FAKE_CUDA_STATUS={error}", USER, "start", "start", code=1)
        assert done.says("[driver-broken]", words, "To fix").err.count("cuda-arch:") == 1
    hidden = watch("env", "CUDA_VISIBLE_DEVICES=", USER, "start", code=1)
    hidden.says('CUDA_VISIBLE_DEVICES=""', "To fix: unset CUDA_VISIBLE_DEVICES")


def test_a_failed_start_is_found_without_its_line():
    play(env=h100(FAKE_FAULT="mute", FAKE_CUDA_STATUS=803), code=1).says("error 803")
    play(env=driver(cuda="13.0", FAKE_FAULT="mute"), code=1).says("[no-gpu]", "To fix")


def test_it_names_the_package_and_gives_the_fix_of_env():
    site = "venv/lib/python3.12/site-packages"
    library = stale(f"{site}/ops/_C.so")
    Path("venv/pyvenv.cfg").write_text("version = 3.12.3\n")
    info = Path(site, "ops-1.0.dist-info")
    info.mkdir()
    (info / "METADATA").write_text("Name: ops\nVersion: 1.0\n")
    (info / "RECORD").write_text("ops/_C.so,,\n")
    first = re.search(r"To fix ops: (.*)", cuda_arch("env", "venv", env=h100()).out)[1]
    done = play(library, *launch(), code=1).says("Package ops 1.0", f"To fix: {first}")
    assert done.report["faults"][0]["package"] == "ops 1.0"


def test_an_extension_of_pytorch_gets_its_own_list():
    plugin("libc10.so", flags=["-Wl,-soname,libc10.so"])
    library = stale("ext.so", flags=["-Wl,--no-as-needed,-rpath,$ORIGIN", "libc10.so"])
    play(library, *launch(), code=1).says("rebuild with TORCH_CUDA_ARCH_LIST=9.0")


def test_a_file_that_is_gone_is_not_explained_by_another():
    done = play(stale("libtwin.so"), stale(), "remove=libstale.so", *launch(), code=1)
    assert "libtwin" not in done.err
    done.says("relax(float*, int) did not run", "Asked by libstale.so", "removed or changed")


def test_more_faulty_files_than_can_be_open():
    stale()
    steps = []
    for index in range(70):
        shutil.copy("libstale.so", f"lib{index}.so")
        steps += [f"open=./lib{index}.so", *not_found(), "close"]
    limited = ["sh", "-c", 'ulimit -n 64; exec "$@"', "sh", program(), "run", "--", USER, "start"]
    assert run(*limited, *steps, env=h100()).err.count("Built for") == 70


def test_text_from_a_process_stays_text():
    name = "lib\x1b[2J\t\n%41é.so"
    kernel = "k\x1b]0;title\x07\r\x9b%0A"
    done = play(stale(name), *launch(kernel), *launch(), code=1)
    assert all(line.isprintable() for line in done.err.split("\n")), repr(done.err)
    assert blamed(done) == [(None, [kernel]), (name, ["relax(float*, int)"])]
    assert Path("run.json").read_text().isascii()
