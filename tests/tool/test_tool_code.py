"""cuda-arch on code outside the usual sections and forms, and on the runtime that a file links."""

import os
import shutil
import struct
from pathlib import Path

import pytest
from harness import nvcc, tool, toolkit, toolkits
from tool.support import build, cuda_arch, fatbin, files, host, must, outcome, program, verdicts

MINGW = "x86_64-w64-mingw32-g++"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    program()
    monkeypatch.chdir(tmp_path)


def holding(output, data, *flags, section=".data", compiler="g++"):
    Path("data.bin").write_bytes(data)
    Path("data.s").write_text(f'.section {section}\n.incbin "data.bin"\n')
    must(tool(compiler), "-nostdlib", "data.s", "-o", output, *flags)
    return output


def test_fatbins_kept_as_data():
    near_miss = fatbin(80)[:20] + b"\xff" * 99
    for offset in [0, 1, 65530, 65536]:  # it reads 64 KiB at a time
        data = bytes(offset) + fatbin(100, "held") + near_miss + fatbin(120)
        found = files("inspect", holding("a.so", data, "-shared"))["a.so"]
        assert (found["fatbins"], found["as_data"]) == (2, True)
    holding("b.o", data, "-c", section='.ldata,"aw"')
    must(tool("ar"), "rc", "b.a", "b.o")
    for path in ["a.so", "b.o", "b.a"]:
        done = cuda_arch("check", path, "--gpu=9.0").says("Built for compute_100", "held")
        assert done.code == 1
    for section in [".text", ".comment"]:
        assert verdicts(holding("c.so", data, "-shared", section=section)) == {}


def test_fatbins_kept_as_data_on_windows():
    holding("a.dll", fatbin(100), "-shared", compiler=MINGW)
    assert verdicts("a.dll", code=1) == {"a.dll": "fails"}


def test_a_windows_file_of_debug_information_is_passed_over():
    Path("main.c").write_text("int main(void) { return 0; }")
    must(tool(MINGW), "-g", "main.c", "-o", "a.exe")
    must(tool("x86_64-w64-mingw32-objcopy"), "--only-keep-debug", "a.exe", "a.debug")
    assert outcome("a.debug") == (0, [], [], [])


def test_the_program_picks_among_its_data(tmp_path):
    holding("a.so", fatbin(100) + fatbin(80), "-shared")
    assert verdicts("a.so") == {"a.so": "partial"}
    holding("b.so", fatbin(100), "-shared", host(tmp_path / "own.o", 80, "-c"))
    assert verdicts("b.so", "--strict") == {"b.so": "jit"}
    holding("profiler.so", fatbin(100, "tools_memcpy"), "-shared")
    assert verdicts("profiler.so") == {"profiler.so": "none"}


def of_kind(number, target):
    data = fatbin(target)
    return data[:16] + struct.pack("<H", number) + data[18:]


def test_an_image_of_unknown_kind_is_no_pass():
    assert verdicts(holding("lto.so", of_kind(8, 100), "-shared")) == {"lto.so": "none"}
    for others, code in {b"": 2, fatbin(80): 2, fatbin(100): 1}.items():
        Path("k.bin").write_bytes(of_kind(0x40, 90) + others)
        assert outcome("k.bin") == (code, ["k.bin"], [], ["k.bin"])
    Path("k.bin").write_bytes(of_kind(0x40, 90))
    for command in [["check", "--gpu=9.0"], ["coverage"]]:
        done = cuda_arch(*command, "k.bin").says("of a kind that", "Cannot tell")
        assert "no device code" not in done.said.lower()


def linked_with(runtime, *flags):
    """A stripped program with PTX that any driver for CUDA 12 compiles."""
    Path("main.c").write_text("int cudaFree(void*); int main(void) { return cudaFree(0); }")
    must(tool("gcc"), "-s", "main.c", *flags, runtime, "-ldl", "-lrt", "-lpthread", "-o", "bin/app")


def library_of(compiler, name):
    return next(Path(compiler).resolve().parent.parent.glob(f"lib*/{name}"))


def test_the_version_of_each_static_runtime(tmp_path):
    own = host(tmp_path / "bin" / "k.o", 80, "-c")
    for version, compiler in toolkits().items():
        linked_with(library_of(compiler, "libcudart_static.a"), own)
        major = int(version.split(".")[0])
        assert verdicts("bin/app", "--driver", f"{max(major, 12)}.0") == {"bin/app": "jit"}
        if major > 12:
            done = cuda_arch("check", "bin/app", "--gpu=9.0", "--driver=12.4")
            done.says(f"[driver-too-old]: the CUDA {version} runtime that it links needs")
            assert done.says("or link with the runtime of CUDA 11.8 to 12.9").code == 1
            cuda_arch("check", "bin/app", "--gpu=9.0").says(f"or later (CUDA {major}.0)")


@pytest.mark.parametrize("flags", [[], ["-shared", "-fPIC"]])
def test_a_file_without_kernels_is_held_to_its_runtime(flags):
    os.mkdir("bin")
    linked_with(library_of(toolkit("13."), "libcudart_static.a"), *flags)
    shutil.copy(library_of(toolkit("13."), "libcudart.so.13"), "bin")
    for path in ["bin", "bin/app"]:
        assert cuda_arch("check", path, "--gpu=9.0", "--driver=12.4").code == 1
        cuda_arch("check", path, "--gpu=9.0", "--driver=13.0").quiet()
    cuda_arch("check", "bin", "--gpu=9.0", "--driver=12.4", "--exclude=app").quiet()


def test_the_static_runtime_for_arm(tmp_path):
    root = os.environ.get("TEST_CROSS_TOOLKIT") or pytest.skip("no toolkit with Arm libraries")
    runtime = Path(root, "lib", "libcudart_static.a")
    flags = ["-shared", "-Wl,-u,cudaFree,--defsym=__dso_handle=0", runtime]
    host(tmp_path / "a.so", 80, *flags, compiler="aarch64-linux-gnu-g++")
    cuda_arch("check", "a.so", "--gpu=9.0", "--driver=12.4").says("runtime that it links needs")


def test_the_static_runtime_for_windows(tmp_path):
    root = os.environ.get("TEST_WINDOWS") or pytest.skip("no toolkits for Windows")
    host(tmp_path / "k.obj", 80, "-c", compiler=MINGW)
    flags = ["/dll", "/noentry", "/nodefaultlib", "/force:unresolved", "/include:cudaFree"]
    runtime = Path(root, "cuda-13.0/nvidia/cu13/lib/x64/cudart_static.lib")
    must(tool("lld-link-19"), *flags, "k.obj", runtime, "/out:a.dll")
    done = cuda_arch("check", "a.dll", "--gpu=9.0", "--driver=12.4")
    done.says("the CUDA 13.0 runtime that it links needs")


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("libcudart.so.13", 1),
        ("libcudart-9335f6a2.so.13.0.96", 1),
        ("libcudart.41118559.so.13", 1),
        ("libcudart.so.12", 0),
        ("libcudart.so.11.0", 0),
        ("libcudart_helpers.so.13", 0),
        ("cudart64_13.dll", 1),
        ("cudart64_110.dll", 0),
    ],
)
def test_the_shared_runtime_is_told_by_its_name(name, code, tmp_path):
    Path("f.s").write_text(".globl f\nf: ret\n")
    Path("g.s").write_text("call f\n")
    compiler = MINGW if name.endswith(".dll") else "g++"
    must(tool(compiler), "-nostdlib", "-shared", "f.s", "-o", name)
    host(tmp_path / "a.bin", 80, "-shared", "g.s", f"./{name}", compiler=compiler)
    verdict = "fails" if code else "jit"
    assert verdicts("a.bin", "--driver=12.4", code=code) == {"a.bin": verdict}


def test_concatenated_images(tmp_path):
    lists = "80;86;90a-real"
    plain = build(tmp_path / "a.fatbin", lists, "-fatbin", compiler=toolkit("13.5"))
    for more in [[], ["-lineinfo", "-Xptxas=-O2", "--compress-mode=speed"]]:
        flags = ["-fatbin", "-concat", *more]
        joined = build(tmp_path / "b.fatbin", lists, *flags, compiler=toolkit("13.5"))
        one, other = files("inspect", plain, joined).values()
        assert one["images"] == other["images"]
        assert verdicts("b.fatbin", "--driver=13.5") == {"b.fatbin": "runs"}
        cuda_arch("check", joined, "--gpu=7.5").says("b_kernel(int*)")
        done = cuda_arch("check", joined, "--gpu=9.0", "--driver=13.0")
        assert done.says("[driver-too-old]", "without -concat").code == 1


def test_tile_code():
    def compiled(target, body):
        Path("k.cu").write_text(body)
        code = f"-gencode=arch=compute_{target},code=compute_{target}"
        must(toolkit("13.5"), "-std=c++20", "--enable-tile", code, "-c", "k.cu")

    tile = "#include <cuda_tile.h>\n__tile_global__ void tiled(int* p) { *p = 1; }"
    compiled(90, tile)
    assert {"kind": "tile", "arch": "90", "count": 1} in files("inspect", "k.o")["k.o"]["images"]
    assert verdicts("k.o", "--driver=13.5") == {"k.o": "jit"}
    assert verdicts("k.o", "--driver=13.0", code=1) == {"k.o": "fails"}
    assert cuda_arch("check", "k.o", "--gpu=8.6").says("tile_90", "tiled(int*)").code == 1
    compiled(90, "")
    assert verdicts("k.o") == {"k.o": "none"}
    compiled(75, tile)
    assert outcome("k.o") == (2, ["k.o"], [], ["k.o"])


def test_cufft_keeps_its_kernels_as_data():
    found = list(Path(nvcc()).resolve().parent.parent.glob("lib*/libcufft.so.*"))
    path = str(found[0]) if found else pytest.skip("the toolkit has no cuFFT")
    assert verdicts(path)[path] == "partial"
    assert cuda_arch("check", path, "--gpu=3.0").says("install a release of NVIDIA's").code == 1
