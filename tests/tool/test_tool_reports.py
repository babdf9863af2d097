"""What check says first, coverage, and gating a release."""

import json
import re
import zipfile
from pathlib import Path

import pytest
from harness import driver, nvcc, tool
from tool.support import build, cuda_arch, fatbin, host, must, program, ptx, refused


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    program()
    monkeypatch.chdir(tmp_path)


def wheel(name, members):
    with zipfile.ZipFile(name, "w") as archive:
        for path, data in members.items():
            archive.writestr(path, data)
    return name


def check(*arguments):
    return cuda_arch("check", *arguments, "--gpu", "9.0", "--driver", "13.0")


def test_failures_lead_and_files_without_code_are_one_count():
    for name, data in {"a": fatbin(80), "b": fatbin(80) + fatbin(100), "c": fatbin(100)}.items():
        Path(name).write_bytes(data)
    lines = check("/bin/ls", "a", "b", "c").out.splitlines()
    assert [line.split()[0] for line in lines[2:6]] == ["fails", "partial", "jit", "none"]
    assert re.fullmatch(r"none +\d+ files: no device code found", lines[5])


def test_partial_shows_the_lists_of_all_fatbins_and_is_no_clean_pass():
    Path("lib").write_bytes(fatbin(100, "rare") * 9 + fatbin(120, "usual") * 20 + fatbin(80) * 3)
    check("lib").says("To fix lib: rebuild", "pass --allow-partial", "`cuda-arch run --` tells")
    done = check("lib", "--allow-partial").quiet()
    done.says(
        "29 of 32 fatbins do not load", "Only part of 1 file loads, and the rest looks needed"
    )
    done.says("Built for compute_120 (20 fatbins) compute_100 (9 fatbins) Kernels usual")
    done.says("What loads compute_80 (3 fatbins)")
    assert "No file fails" not in done.out
    (problem,) = json.loads(check("lib", "--json").out)["files"][0]["verdicts"][0]["problems"]
    assert [code["arch"] for code in problem["built_for"]] == ["100", "120"]
    assert [each["fatbins"] for each in problem["lists"]] == [20, 9]


def test_nvidias_libraries_are_partial_without_ado():
    mixed = fatbin(80) + fatbin(100)
    done = check(wheel("a.whl", {"libcublasLt.so.13": mixed, "cudnn_ops64_9.dll": mixed})).quiet()
    assert "[not-covered]" not in done.says("Only NVIDIA's libraries load in part").out
    for name in [
        "libcublas-1a2b3c4d.so.12.1",
        "libnvjpeg.4a0b5c81.so.13",
        "libcurand_static.a",
        "libcudnn_ops_infer_static_v8.a",
        "libcudnn_engines_new.so.9",
        "nvinfer_10.dll",
    ]:
        check(wheel("b.whl", {name: mixed})).quiet()
    for name in [
        "libcublas_helpers.so",
        "cublas-bench",
        "nccl.test",
        "libnccl-net.so",
        "cufft",
        "libnvinfer_plugin_custom.a",
        "libcufft_device_callbacks.a",
    ]:
        assert check(wheel("b.whl", {name: mixed})).says("[not-covered]").code == 1


def test_notes_on_the_driver():
    Path("k.ptx").write_bytes(ptx(80).replace(b"8.0", b"8.2"))
    cuda_arch("check", "k.ptx", "--gpu", "9.0").says(
        "the code needs it to be 535 or later (CUDA 12.2)"
    )
    early = cuda_arch("check", "k.ptx", "--gpu", "RTX 5090", "--driver", "535.104.05").quiet()
    early.says("came with CUDA 12.8", "Update it to 570 or later")
    seen = cuda_arch("check", "k.ptx", env=driver("12.0", cuda="12.2", version="535.104.05"))
    assert "came with" not in seen.quiet().out


def test_a_failed_gate_gives_one_list_that_passes(tmp_path):
    build(tmp_path / "a.fatbin", "75-real", "-fatbin")
    Path("b.ptx").write_bytes(ptx(90))
    gate = ["--gpu=Hopper", "--gpu=T4", "--gpu=Ampere"]
    done = cuda_arch("check", "a.fatbin", "b.ptx", *gate)
    ((entries, flags),) = re.findall(r'rebuild with "(.*)" in .*nvcc: (.*)\)', done.out)
    assert (done.code, entries) == (1, "75-real;80-real;86-real;90-real")
    done.says("To fix a.fatbin, b.ptx: rebuild", "using CUDA 11.8 or later")
    must(nvcc(), "-fatbin", "a.cu", *flags.split())
    cuda_arch("check", "a.fatbin", *gate).quiet()


def test_remedies_for_several_gpus():
    def remedies(*arguments):
        report = json.loads(cuda_arch("check", *arguments, "--json").out)
        return [each["remedy"] for each in report["remedies"]]

    Path("k.ptx").write_bytes(ptx(90).replace(b"8.0", b"8.5"))
    (both,) = remedies("k.ptx", "--gpu=3.5", "--gpu=6.1", "--gpu=12.0")
    assert re.match(r'rebuild with "35-real;61-real" .* separately with 120-real .* 12.8 or', both)
    (update,) = remedies("k.ptx", "--gpu=9.0", "--gpu=12.0", "--driver=12.2")
    assert update.startswith("update the driver to 570 or later (CUDA 12.8), or rebuild")
    (rebuild,) = remedies("k.ptx", "--gpu=9.0", "--gpu=8.6", "--driver=12.2")
    assert rebuild.startswith('rebuild with "86-real;90-real"')  # no driver gives 8.6 its code


def test_a_binary_for_another_cpu_is_noted(tmp_path):
    own = host(tmp_path / "own.so", 80, "-shared").read_bytes()
    Path("power.so").write_bytes(own[:18] + b"\x15\0" + own[20:])
    Path("intel.so").write_bytes(own[:18] + b"\x3e\0" + own[20:])
    Path("arm.so").write_bytes(own[:18] + b"\xb7\0" + own[20:])
    assert "Note" not in check("own.so").quiet().out
    check("power.so").quiet().says("power.so is built for POWER")
    orin = ["--gpu", "8.7", "--driver", "12.6"]
    cuda_arch("check", "intel.so", *orin).says("built for x86-64, but 8.7 comes with an AArch64")
    assert "Note" not in cuda_arch("check", "arm.so", *orin).quiet().out


def test_require_code_holds_for_each_path():
    good = wheel("good.whl", {"_C.so": fatbin(80)})
    cpu = wheel("cpu.whl", {"_C.so": Path("/bin/ls").read_bytes()})
    check(good, cpu).quiet()
    check(good, ".", f"./{good}", "--require-code").quiet()
    for command in [["check", "--gpu=9.0"], ["coverage"]]:
        done = cuda_arch(*command, good, cpu, "--require-code")
        assert done.says("no device code in cpu.whl.").code == 1
    assert check(good, "--require-code", "--exclude", "*.so").code == 1


def test_exclude(tmp_path):
    members = {"p/_C.so": fatbin(80), "p/new/_C_b200.so": fatbin(100)}
    Path("b200").mkdir()
    name = wheel("b200/b200.whl", members)
    for pattern in ["*b200*", "new", "p/new/", "*/new/*", "_C_[a-c]???.so", f"{name}(p/new/*)"]:
        done = check(name, "--require-code", "--exclude", pattern)
        done.quiet().says("left out 1 file with device code", "p/_C.so")
    for pattern in ["b200", "ew", "_C_[!b]*"]:
        assert check(tmp_path / name, "--exclude", pattern).says("matched no file").code == 1

    Path("cut.so").write_bytes(fatbin(80)[:-9])
    Path("new.so").write_bytes(fatbin(100))
    Path("old.so").write_bytes(fatbin(80))
    check("cut.so", "new.so", "old.so", "--exclude=cut*", "--exclude=new.so").quiet()
    check("new.so", "old.so", "--exclude=new.so", "--require-code").quiet()
    assert check("new.so", "--exclude=new.so", "--require-code").code == 1

    Path("cut.whl").write_bytes(Path(name).read_bytes()[:-30])
    for root in ["cut.whl", "cut-absent"]:
        refused(check(root, "old.so", "--exclude=cut*", "--exclude=*b200*"), root)


def test_a_generation_stands_for_its_desktop_and_server_gpus():
    Path("k.ptx").write_bytes(ptx(86))
    for name, capabilities in {
        "ampere": ["8.0", "8.6"],
        "Ada Lovelace": ["8.9"],
        "NVIDIA Blackwell": ["10.0", "10.3", "12.0", "12.1"],
    }.items():
        report = json.loads(cuda_arch("check", "k.ptx", "--gpu", name, "--json").out)
        assert [gpu["capability"] for gpu in report["gpus"]] == capabilities
    refused(cuda_arch("check", "k.ptx", "--gpu", "Tesla"), "Tesla")
    cuda_arch("coverage", "k.ptx", "--gpu", "Hopper").quiet()
    assert cuda_arch("coverage", "k.ptx", "--gpu", "Ampere").says("covered: Ampere (8.0)").code == 1


def coverage(*arguments):
    report = json.loads(cuda_arch("coverage", *arguments, "--json").quiet().out)
    return {gpu["capability"]: gpu for gpu in report["gpus"]}, report["sizes"]


def test_coverage_of_a_real_build_agrees_with_check_and_cuobjdump(tmp_path):
    built = build(tmp_path / "k.fatbin", "75-real;86", "-fatbin")
    gpus, sizes = coverage(built)
    verdicts = [gpus[each]["verdict"] for each in ["7.0", "7.5", "8.0", "8.9", "9.0"]]
    assert verdicts == ["fails", "runs", "fails", "runs", "jit"]
    for capability in ["7.5", "9.0"]:
        oldest = gpus[capability]["driver"]
        major, minor = map(int, oldest.split("."))
        before = f"{major}.{minor - 1}" if minor else f"{major - 1}.8"
        for level, code in {oldest: 0, before: 1}.items():
            assert cuda_arch("check", built, "--gpu", capability, "--driver", level).code == code

    must(tool("cuobjdump"), "-xelf", "all", built)
    cubins = [path.stat().st_size for path in sorted(Path().glob("*.cubin"))]
    ours = [size["unpacked"] for size in sizes if size["kind"] == "sass"]
    assert ours == pytest.approx(cubins, abs=8)  # images are padded
    assert 0 < built.stat().st_size - sum(size["bytes"] for size in sizes) < 512


def test_coverage_of_several_files():
    name = wheel("a.whl", {"_C.so": fatbin(35), "_C_hopper.so": fatbin(90)})
    gpus, _ = coverage(name)
    assert gpus["3.5"]["verdict"] == "fails"  # no driver for it knows this PTX
    assert (gpus["8.0"]["verdict"], gpus["8.0"]["failing"]) == ("partial", ["a.whl(_C_hopper.so)"])
    assert (gpus["9.0"]["driver"], gpus["12.0"]["driver"]) == ("12.0", "12.8")
    done = cuda_arch("coverage", name).quiet()
    done.says("Ampere 8.0 8.6 partial 525 (CUDA 12.0) _C_hopper.so fails", "compute_90 128 B 50%")
    gpus, sizes = coverage(name, "--exclude", "*hopper*")
    assert (gpus["8.0"]["verdict"], gpus["7.2"]["verdict"], len(sizes)) == ("jit", "unverified", 1)
    cuda_arch("coverage", "/bin/ls").quiet().says("No device code found")
    refused(cuda_arch("coverage", "absent"), "absent: No such file")
