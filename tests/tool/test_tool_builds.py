"""cuda-arch on what nvcc really builds, against cuobjdump and against launches on an H100."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from harness import ROOT, nvcc, tool, toolkit, toolkit_version, toolkits
from tool.partial_programs import PROGRAMS, link
from tool.support import build, cuda_arch, files, must, verdicts

CASES = (ROOT / "tests" / "cases" / "compatibility.jsonl").read_text().splitlines()
LAUNCHES = [case for case in map(json.loads, CASES) if "launch" in case]


def launches(*versions):
    return pytest.mark.parametrize(
        "case",
        [case for case in LAUNCHES if case["toolkit"] in versions],
        ids=lambda case: f"{case['toolkit']} {case['list']} {case['launch']['flags']}",
    )


def replay(case, folder):
    launch = case["launch"]
    flags = launch["flags"].split()
    app = build(folder / "app", case["list"], *flags, compiler=toolkit(case["toolkit"]), main=True)
    machine = ["--gpu", case["gpu"], "--driver", case["driver"]]
    found = files("check", app, *machine, code=1 if launch["status"] else 0)
    (verdict,) = found[str(app)]["verdicts"]
    if launch["status"]:
        assert verdict["verdict"] == "fails"
        assert [problem["reason"] for problem in verdict["problems"]] == [case["verdict"]]
    else:
        assert verdict["verdict"] == {"sass": "runs", "ptx": "jit"}[case["verdict"]]
        assert verdict["uses"] == {"kind": case["verdict"], "arch": launch["ran"]}


@launches("12.0", "12.9")
def test_launches_from_cuda_12(case, tmp_path):
    replay(case, tmp_path)


@launches("13.0")
def test_launches_from_cuda_13_0(case, tmp_path):
    replay(case, tmp_path)


@launches(*{case["toolkit"] for case in LAUNCHES} - {"12.0", "12.9", "13.0"})
def test_launches_from_later_toolkits(case, tmp_path):
    replay(case, tmp_path)


def assert_counts_as_cuobjdump(path):
    """cuobjdump does not show the f of a target."""
    listing = must(tool("cuobjdump"), "-all", "-lelf", "-lptx", path)
    theirs = Counter(re.findall(r"sm_(\d+a?)f?\.(cubin|ptx)$", listing, re.MULTILINE))
    ours = Counter()
    for image in files("inspect", path)[str(path)]["images"]:
        if kind := {"sass": "cubin", "ptx": "ptx"}.get(image["kind"]):
            ours[image["arch"].rstrip("f"), kind] += image["count"]
    assert ours == theirs, path
    return ours.total()


def test_counts_in_programs_of_every_toolkit(tmp_path):
    """Not with sm_90: cuobjdump 13.2 refuses what CUDA 12.0 links for it."""
    for compiler in toolkits().values():
        app = build(tmp_path / "app", "80;86-real", "-rdc=true", compiler=compiler, main=True)
        assert assert_counts_as_cuobjdump(app) >= 5


def installed(*patterns):
    folder = Path(nvcc()).resolve().parent.parent
    return sorted({path.resolve() for pattern in patterns for path in folder.glob(pattern)})


def vendor_libraries(*names):
    found = installed(*(f"lib*/lib{name}.so*" for name in names))
    return found or pytest.skip(f"the toolkit has none of {names}")


def test_counts_in_vendor_libraries():
    """The larger ones take cuobjdump too long; benchmarks/inspect_binaries.py compares any."""
    for path in vendor_libraries("cublas", "curand"):
        assert assert_counts_as_cuobjdump(path) > 0


def test_no_false_alarm_on_vendor_libraries():
    libraries = vendor_libraries("cublas*", "cufft", "cudnn*", "nccl", "cusparse", "cusolver")
    beside = {"LD_LIBRARY_PATH": str(libraries[0].parent)}
    found = verdicts(*libraries, "--driver", toolkit_version(), env=beside)
    assert {"runs", "partial"} & set(found.values())


def test_a_stale_object_is_named(tmp_path):
    stale = build(tmp_path / "stale.o", "80-real", "-c")
    app = build(tmp_path / "app", "90-real", stale, main=True)
    assert verdicts(app, "--allow-partial") == {str(app): "partial"}
    done = cuda_arch("check", app, "--gpu", "H100")
    assert done.code == 1
    done.says("Built for sm_80", "Sources stale Kernels stale_kernel(int*)", "with 90-real in")
    assert "app_kernel" not in done.out

    must(tool("strip"), app)
    cuda_arch("check", app, "--gpu", "H100").says("stale_kernel(int*)")
    must(tool("ar"), "rc", tmp_path / "libs.a", stale)
    cuda_arch("check", tmp_path / "libs.a", "--gpu", "H100").says("Objects stale.o")


def test_partial_programs(tmp_path):
    for name, case in PROGRAMS.items():
        app = link(case, tmp_path)
        assert verdicts(app, code=0 if case.passes else 1) == {str(app): "partial"}, name
        assert verdicts(app, "--strict", code=1) == verdicts(app, "--allow-partial")
        said = cuda_arch("check", app, "--gpu=9.0").said
        assert "will fail" not in said
        assert case.passes or "_packed" not in said  # the vendor's spare kernels are not blamed


def test_a_stale_library_is_named(tmp_path):
    library = build(tmp_path / "libold.so", "80-real", "-shared", "-Xcompiler=-fPIC")
    link = [f"-L{tmp_path}", "-Xlinker=--no-as-needed,-rpath," + str(tmp_path), "-lold"]
    app = build(tmp_path / "app", "90-real", *link, main=True)
    assert verdicts(app, code=1) == {str(app): "runs", str(library): "fails"}
    cuda_arch("check", app, "--gpu", "9.0").says(f"To fix {library}:", "libold_kernel(int*)")


def test_separable_code_in_an_archive_with_its_device_link(tmp_path):
    piece = build(tmp_path / "piece.o", "80", "-dc")
    must(nvcc(), "-dlink", "-arch=sm_80", piece, "-o", tmp_path / "link.o")
    must(tool("ar"), "rc", tmp_path / "a.a", piece, tmp_path / "link.o")
    assert verdicts("a.a", "--strict", cwd=tmp_path) == {"a.a": "jit"}


def test_separable_code_for_arm(tmp_path):
    """With pointers left for the loader to fill in, as lld leaves them too."""
    compiler = tool("aarch64-linux-gnu-g++")
    cross = ["-ccbin", compiler, "-Xcompiler=-fPIC", "-cudadevrt=none"]
    cross += [f"-I{path}" for path in installed("include", "targets/*/include")]
    piece = build(tmp_path / "piece.o", "80", "-dc", *cross)
    link, library = tmp_path / "link.o", tmp_path / "libarm.so"
    must(nvcc(), "-dlink", "-arch=sm_80", *cross, piece, "-o", link)
    must(compiler, "-shared", "-Wl,--no-apply-dynamic-relocs", piece, link, "-o", library)
    assert verdicts(library, "--strict") == {str(library): "jit"}


@pytest.mark.parametrize("version", ["12.9", "13."])
def test_bare_cubins_tell_their_variant_and_toolkit(version, tmp_path):
    for target in ["90", "90a", "100a", "100f"]:
        cubin = build(tmp_path / "k.cubin", f"{target}-real", "-cubin", compiler=toolkit(version))
        (image,) = files("inspect", cubin)[str(cubin)]["images"]
        assert image == {"kind": "sass", "arch": target, "count": 1}
    done = cuda_arch("check", cubin, "--gpu", "10.3", "--driver", "12.9")
    assert done.code == (0 if version == "12.9" else 1)


def test_bare_ptx_and_fatbin(tmp_path):
    build(tmp_path / "a.ptx", "80-virtual", "-ptx")
    build(tmp_path / "b.fatbin", "80-real;90-real", "-fatbin")
    assert verdicts("a.ptx", "b.fatbin", cwd=tmp_path) == {"a.ptx": "jit", "b.fatbin": "runs"}


def test_newer_compression_needs_driver_12_4(tmp_path):
    flags = ["-fatbin", "--compress-mode=size"]
    small = build(tmp_path / "k.fatbin", "90-real", *flags, compiler=toolkit("12.9"))
    assert verdicts(small, "--driver", "12.4") == {str(small): "runs"}
    done = cuda_arch("check", small, "--gpu", "9.0", "--driver", "12.2")
    assert done.code == 1
    done.says("[driver-too-old]", "driver to 550 or later", "without --compress-mode")
