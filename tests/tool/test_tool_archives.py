"""cuda-arch on packages and static archives, and on the odd files that lie in them."""

import bz2
import gzip
import io
import lzma
import os
import random
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from harness import tool
from tool.packing import tarred, write, zipped
from tool.support import (
    cuda_arch,
    fatbin,
    files,
    host,
    must,
    outcome,
    program,
    ptx,
    refused,
    verdicts,
)

GOOD, BAD = fatbin(80), fatbin(100)
NOISE = random.Random(1).randbytes(200_000)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    program()
    monkeypatch.chdir(tmp_path)


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize("compression", ["none", "gzip", "xz"])
def test_debian_packages(compression):
    control = b"Package: k\nVersion: 1\nArchitecture: all\nMaintainer: k\nDescription: k\n"
    write({"usr/a": NOISE, "usr/k": BAD, "DEBIAN/control": control}, "tree")
    must(tool("dpkg-deb"), f"-Z{compression}", "-b", "tree", "k.deb")
    data = "data.tar" + {"none": "", "gzip": ".gz", "xz": ".xz"}[compression]
    assert verdicts("k.deb", code=1) == {f"k.deb({data})(./usr/k)": "fails"}
    if compression == "gzip":
        write({"k.deb": flipped(Path("k.deb").read_bytes(), -100_000)})
        refused(cuda_arch("inspect", "k.deb"), f"k.deb({data})", "checksum")


def test_7z_conda_and_the_rarer_kinds_of_zip_and_tar():
    write({"noise": NOISE, "k": BAD})
    must(tool("cmake"), "-E", "tar", "cf", "a.7z", "--format=7zip", "noise", "k")
    must(tool("cmake"), "-E", "tar", "cf", "pkg-a.tar.zst", "--zstd", "noise", "k")
    must(tool("tar"), "cf", "old.tar", "--format=v7", "k")
    with zipfile.ZipFile("long.zip", "w") as archive, pytest.MonkeyPatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 9)
        archive.comment = b"PK\5\6 is how the end record starts, and this is none"
        archive.write("noise")
        archive.write("k", compress_type=zipfile.ZIP_DEFLATED)
        archive.close()
    tar = tarred({"noise": NOISE, "k": BAD})
    write({"streams.tgz": gzip.compress(tar[:999]) + gzip.compress(tar[999:]) + bytes(99)})
    write({f"{how}.zip": zipped({"k": BAD}, how) for how in [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]})
    for name in ["a.7z", "pkg-a.tar.zst", "old.tar", "long.zip", "streams.tgz", "12.zip", "14.zip"]:
        inner = {name: Path(name).read_bytes()}
        write({"a.conda": zipped(inner, zipfile.ZIP_STORED), "b.tgz": tarred(inner, "gz")})
        paths = [f"{name}(k)", f"a.conda({name})(k)", f"b.tgz({name})(k)"]
        assert outcome(name, "a.conda", "b.tgz") == (1, paths, [], [])


def culprits(path):
    (problem,) = files("check", path, "--gpu=9.0", code=1)[path]["verdicts"][0]["problems"]
    return problem["origins"]


def test_static_archives_of_every_dialect(tmp_path):
    good, bad = "some/folder/a long name.o", "some/folder/another long name.o"
    host(tmp_path / good, 80, "-c")
    host(tmp_path / bad, 100, "-c")
    must(tool("ar"), "rcP", "paths.a", good, bad)
    assert culprits("paths.a") == [bad]
    must(tool("ar"), "rcT", "some/thin.a", good, bad)
    assert culprits("some/thin.a") == ["folder/another long name.o"]
    must(tool("ar"), "rc", "plain.a", bad)
    must(tool("ar"), "rcT", "nested.a", good, "plain.a")
    assert culprits("nested.a") == ["another long name.o"]

    write({"a.zip": zipped({"thin.a": Path("some/thin.a").read_bytes(), "k": GOOD})})
    assert outcome("a.zip") == (2, ["a.zip(k)"], [], ["a.zip(thin.a)"])
    os.remove(bad)
    refused(cuda_arch("inspect", "some/thin.a"), "another long name.o: No such file")


def test_bsd_and_microsoft_archives(tmp_path):
    names = ["first object with a long name.obj", "other object with a long name.obj"]
    for name, target in zip(names, [80, 100], strict=True):
        host(tmp_path / name, target, "-c", compiler="x86_64-w64-mingw32-g++")
    must(tool("llvm-ar"), "rc", "--format=bsd", "bsd.a", *names)
    assert culprits("bsd.a") == names[1:]
    must(tool("llvm-lib"), "/out:a.lib", *names)
    # Microsoft's own lib.exe ends a long name with NUL.
    write({"b.lib": Path("a.lib").read_bytes().replace(b".obj/\n", b".obj\0\0")})
    assert culprits("a.lib") == culprits("b.lib") == names[1:]


def test_link_time_bytecode_with_kernels_is_said():
    source = "void __cudaRegisterFunction(void); void f(void) { __cudaRegisterFunction(); }"
    write({"cuda.c": source.encode(), "host.c": b"void g(void) {}", "k": GOOD})
    must(tool("gcc"), "-flto", "-c", "cuda.c", "host.c")
    must(tool("ar"), "rcS", "lib.a", "cuda.o", "host.o", "k")
    assert outcome("lib.a") == (2, ["lib.a"], [], ["lib.a(cuda.o)"])
    for command in [["inspect"], ["check", "--gpu=9.0", "--require-code"], ["coverage"]]:
        done = cuda_arch(*command, "cuda.o").says("Not read")
        assert done.code == 2 and "no device code" not in done.said.lower()


def test_data_files_are_passed_over_in_silence(tmp_path):
    library = host(tmp_path / "a.so", 80, "-shared").read_bytes()
    plain = library.replace(GOOD, bytes(len(GOOD)))
    data = {
        "._a.whl": b"\0\5\x16\7" + bytes(99),
        "empty.gz": gzip.compress(b""),
        "empty.tar": tarred({}),
        "empty.xz": lzma.compress(b""),
        "empty.bz2": bz2.compress(b""),
        "empty.zip": zipped({}),
        "empty.tgz": tarred({}, "gz"),
        "empty.o": b"",
        "libcuda.so.550.54.14": b"",
        "libnvidia-ml.so.1": b"",
        ".wh.libk.so": b"",
        "trailer.tar": tarred({"text": b"a"}) + NOISE,
        "model.pth.tar": b"\x80\2" + NOISE,
        "script.so": b"INPUT(libk.so.1)\n",
        "cut-late.gz": gzip.compress(NOISE)[:99999],
        "x86.so": plain.replace(b"ELF\2", b"ELF\1"),
        "no-sections": plain[:40] + bytes(8) + plain[48:],
        "core": library[:16] + b"\4" + library[17:999],
    }
    write(data | {"z": GOOD}, "d")
    write({"a.whl": zipped(data | {"z": GOOD})})
    assert outcome("d", "a.whl", "--strict") == (0, ["a.whl(z)", "d/z"], [], [])


def test_what_might_hold_code_is_said_and_hides_nothing(tmp_path):
    library = host(tmp_path / "a.so", 80, "-shared").read_bytes()
    odd = {
        "a.rpm": b"\xed\xab\xee\xdb" + NOISE,
        "conda.sh": b"#!/bin/sh\n#\n# Created by constructor 3.9.3\n" + NOISE,
        "cut.tgz": tarred({"noise": NOISE}, "gz")[:99999],
        "cut.zip": zipped({"noise": NOISE})[:99999],
        "data.tar.gz": tarred({"noise": NOISE}, "gz")[:99999],
        "empty.so": b"",
        "empty.zip": b"",
        "half.part": tarred({"noise": NOISE}, "xz")[:99999],
        "pointer.7z": b"version https://git-lfs.github.com/spec/v1\n",
        "pointer.so": b"version https://git-lfs.github.com/spec/v1\n",
        "setup.run": b'#!/bin/sh\ntail -n +3 "$0" | tar xz\n' + tarred({"noise": NOISE}, "gz"),
        "short.tar": tarred({"k": BAD})[:100],
        "stops.tar": tarred({"text": b"a", "k": BAD})[:1024],
        "unfilled.tar": bytes(2 << 20),
        "wiped.so": bytes(64) + library[64:],
        "wiped.tgz": bytes(4) + tarred({"k": BAD}, "gz")[4:],
        "x86.so": library.replace(b"ELF\2", b"ELF\1"),
    }
    for last, code in {GOOD: 2, BAD: 1}.items():
        members = odd | {"z": last}
        write(members, "d")
        write({"a.whl": zipped(members), "a.tgz": tarred(members, "gz")})
        for path, form in {"d": "d/{}", "a.whl": "a.whl({})", "a.tgz": "a.tgz({})"}.items():
            assert outcome(path) == (code, [form.format("z")], [], [form.format(n) for n in odd])
    for command in [["inspect"], ["check", "--gpu=9.0"]]:
        cuda_arch(*command, "d").says("17 files that might hold code", "d/a.rpm: an RPM package")

    refused(cuda_arch("inspect", "d/a.rpm"), "an RPM package; unpack it first")
    for name, data in odd.items():
        write({name: data, "z": GOOD}, f"only-{name}")
        assert outcome(f"only-{name}")[0] == 2, name
        assert outcome(f"only-{name}", "--exclude", name)[0] == 0, name


def test_unread_data_is_said_and_passes_beside_code():
    odd = {
        "cut.gz": gzip.compress(bytes(range(256)) * 999)[:300],
        "model.pkl.lz4": b"\x04\x22\x4d\x18" + NOISE,
        "numbers.bin": b"\x64\x86\x09" + bytes(99),
        "template.ptx": b".version 8.0\n.target sm_{{arch}}\n",
    }
    write(odd, "d")
    assert outcome("d")[0] == 2
    assert "no device code" not in cuda_arch("check", "d", "--gpu=9.0").said.lower()
    write({"z": GOOD}, "d")
    assert outcome("d") == (0, ["d/z"], [], [f"d/{name}" for name in odd])
    assert outcome("d", "--strict")[0] == 2


def test_a_zip_file_is_read_after_any_prefix(tmp_path, monkeypatch):
    launcher = host(tmp_path / "a.so", 80, "-shared").read_bytes().replace(GOOD, bytes(len(GOOD)))
    for prefix in [b"#!/bin/sh\n" + b"true\n" * 2000, b"text", launcher]:
        with zipfile.ZipFile(adjusted := io.BytesIO(prefix), "a") as archive:
            archive.writestr("k", BAD)
        with monkeypatch.context() as patch:
            patch.setattr(zipfile, "ZIP64_LIMIT", 9)
            long = zipped({"k": BAD})
        for data in [prefix + zipped({"k": BAD}), prefix + long, adjusted.getvalue()]:
            write({"app": data, "a.whl": zipped({"app": data}), "b": tarred({"app": data}, "gz")})
            paths = ["app(k)", "a.whl(app)(k)", "b(app)(k)"]
            assert outcome("app", "a.whl", "b") == (1, paths, [], [])
    write({"d/app": NOISE + zipped({"k": BAD}) + bytes(9999)})
    assert outcome("d") == (1, ["d/app(k)"], [], [])


def test_a_zip_file_after_a_long_launcher_that_does_not_say_so():
    app = b"@echo off\r\n" * 999 + zipped({"k": BAD})
    write({"a.tgz": tarred({"app": app}, "gz"), "a.zip": zipped({"app.bat": app})})
    assert outcome("a.tgz", "a.zip") == (1, ["a.tgz(app)(k)", "a.zip(app.bat)(k)"], [], [])
    filler = b"\n" * (17 << 20)
    write({"b.tgz": tarred({"app": filler + app, "data": filler, "z": GOOD}, "gz")})
    assert outcome("b.tgz") == (2, ["b.tgz(z)"], [], ["b.tgz(app)"])


@pytest.mark.parametrize("padding", [0, 512, 55296 - 512, 300_032])
def test_concatenated_tar_files(padding):
    parts = [{"i": GOOD}, {"noise": NOISE, "j": GOOD}, {"k": BAD}]
    tars = [tarred(part) + bytes(padding) for part in parts]
    joined = {"a.tar": b"".join(tars), "b.tgz": b"".join(map(gzip.compress, tars))}
    write(joined | {"c.txz": lzma.compress(b"".join(tars))})
    for name in [*joined, "c.txz"]:
        assert outcome(name) == (1, [f"{name}({member})" for member in "ijk"], [], [])


def test_a_cut_zip_file_is_not_taken_for_the_one_inside_it():
    whole = zipped({"inner.zip": zipped({"k": GOOD}), "k": BAD}, zipfile.ZIP_STORED)
    write({"a.zip": whole[: whole.rindex(b"PK\3\4")]})
    refused(cuda_arch("inspect", "a.zip"), "a.zip: truncated")


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_file_that_was_written_to_a_pipe(method):
    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    with zipfile.ZipFile(pipe := Pipe(), "w", method) as archive:
        archive.writestr("j", GOOD + bytes(99999))
        archive.writestr("k", BAD)
    data = pipe.getvalue()
    write({"a.zip": data, "b.zip": flipped(data, data.index(b"PK\1\2") + 16)})
    assert outcome("a.zip") == (1, ["a.zip(j)", "a.zip(k)"], [], [])
    refused(cuda_arch("inspect", "b.zip"), "b.zip(j)", "CRC")


def test_a_method_that_cannot_be_read_is_not_called_corrupt():
    data = bytearray(zipped({"a.so": GOOD}, zipfile.ZIP_STORED))
    data[8] = data[data.index(b"PK\1\2") + 10] = 9  # Deflate64
    write({"a.zip": data})
    done = cuda_arch("inspect", "a.zip")
    refused(done, "a.zip(a.so): it is packed in an unsupported way")
    assert "corrupt" not in done.said


def test_damaged_code_is_an_error_wherever_it_lies(tmp_path):
    library = host(tmp_path / "a.so", 80, "-shared").read_bytes()
    broken = {
        "cut.so.1": library[:999],
        "cut.tgz": tarred({"a.so": library, "noise": NOISE}, "gz")[:99999],
        "cut.whl": zipped({"noise": NOISE})[:99999],
        "cut.zip": zipped({"a.so": library, "noise": NOISE})[:99999],
        "no-sections": library[:40] + bytes(8) + library[48:],
        "plugin.dat": library[:-9],
    }
    write(broken | {"z": GOOD}, "d")
    write({"a.zip": zipped(broken | {"z": GOOD})})
    for path, form in {"d": "d/{}", "a.zip": "a.zip({})"}.items():
        code, judged, errors, unread = outcome(path)
        assert (code, errors, unread) == (2, [form.format(name) for name in broken], [])
        assert judged[-1] == form.format("z")


@pytest.mark.parametrize("name", ["cut.tgz", "cut.whl", "member.zip"])
def test_a_failure_outranks_a_damaged_archive_in_a_folder(name, tmp_path):
    library = host(tmp_path / "a.so", 80, "-shared").read_bytes()
    members = {"a.so": library, "noise": NOISE}
    damaged = {
        "cut.tgz": tarred(members, "gz")[:99999],
        "cut.whl": zipped(members)[:99999],
        "member.zip": zipped({"a.so": library[:999]}),
    }
    for last, code in {GOOD: 2, BAD: 1}.items():
        write({name: damaged[name], "z": last}, "d")
        for command in ["check", "coverage"]:
            assert cuda_arch(command, "d", "--gpu=9.0").says(name).code == code
    assert outcome(f"d/{name}", "d/z")[0] == 2


def test_a_file_that_may_not_be_opened_is_an_error_unless_named_like_data(tmp_path):
    shutil.copy(program(), "tool")
    tmp_path.chmod(0o755)
    for name, code in {"key.pem": 0, "lib.so": 2}.items():
        write({name: BAD, "z": GOOD}, "d")
        os.chmod(f"d/{name}", 0)
        command = ["./tool", "check", "d", "--gpu=9.0"]
        user = 65534 if os.getuid() == 0 else None
        done = subprocess.run(command, user=user, capture_output=True, text=True, check=False)
        assert done.returncode == code
        assert f"d/{name}: Permission denied" in done.stdout + done.stderr


def test_wrong_checksums(tmp_path):
    library = host(tmp_path / "a.so", 80, "-shared").read_bytes()
    members = {"a.so": library, "noise": NOISE}
    stored, deflated = zipped(members, zipfile.ZIP_STORED), zipped(members)
    wrong = {
        "a.tgz": flipped(tarred(members, "gz"), -6),
        "a.tar": flipped(tarred(members), 0),
        "small.tgz": flipped(tarred({"k": GOOD}, "gz"), -6),
        "a.so.gz": flipped(gzip.compress(library), -6),
        "a.tbz2": flipped(tarred(members, "bz2"), -3),
        "a.txz": flipped(tarred(members, "xz"), -30),
        "stored.zip": flipped(stored, 999),
        "magic.zip": flipped(stored, stored.index(b"\x7fELF")),
        "deflated.zip": flipped(deflated, deflated.index(b"PK\1\2") + 16),
    }
    write({"k": GOOD + bytes(99)})
    must(tool("cmake"), "-E", "tar", "cf", "a.7z", "--format=7zip", "k")
    seven = Path("a.7z").read_bytes()
    for data in [flipped(seven, 50), seven[:8] + bytes(24) + seven[32:]]:
        write({"a.7z": data})
        refused(cuda_arch("inspect", "a.7z"), "a.7z", "corrupt")
    for name, data in wrong.items():
        write({name: data, "z": GOOD}, f"in-{name}")
        refused(cuda_arch("inspect", f"in-{name}/{name}"), name, "corrupt")
        if name not in ["a.tar", "a.tbz2", "a.txz"]:  # these give no byte of a block that is wrong
            refused(cuda_arch("inspect", f"in-{name}"), name, "checksum")


def test_a_member_that_cannot_be_unpacked_hides_no_other():
    data = bytearray(zipped({"a.so": GOOD, "b.so": GOOD, "c.so": GOOD, "z": BAD}))
    data[data.index(b"PK\1\2") + 8] |= 1
    data[data.index(b"b.so") + 4] = 0xFF
    data[data.index(b"c.so") - 30] = 0
    write({"a.zip": data})
    assert outcome("a.zip") == (2, ["a.zip(z)"], [f"a.zip({n}.so)" for n in "abc"], [])
    refused(cuda_arch("inspect", "a.zip"), "a.zip(a.so): it is encrypted")


def test_a_wheels_library_is_not_held_in_memory(tmp_path):
    library = host(tmp_path / "a.so", 100, "-shared").read_bytes()
    with zipfile.ZipFile("a.whl", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("small.ptx", ptx(80))
        with archive.open("a.so", "w") as member:
            member.writelines([library, *[bytes(1 << 20)] * 256])
    if b"__asan_init" in program().read_bytes():
        pytest.skip("AddressSanitizer needs more than the limit")
    limited = ["sh", "-c", 'ulimit -d 131072 && exec "$@"', "sh", program()]
    done = subprocess.run([*limited, "check", "a.whl", "--gpu=9.0"], check=False)
    assert done.returncode == 1


def test_holes_of_sparse_files_are_not_read(tmp_path):
    """Reading them all would take many times as long as a test may."""
    library = host(tmp_path / "a.so", 80, "-shared").read_bytes()
    with open("hole", "wb") as file:
        file.truncate(1 << 20)
        if os.lseek(file.fileno(), 0, os.SEEK_HOLE) != 0:
            pytest.skip("this file system does not tell where holes are")
    starts = {"a.fatbin": GOOD, "a.so": library, "a.tar": tarred({"k": GOOD})}
    starts |= {f"a.tar.{how}": tarred({"k": GOOD}, how) for how in ["gz", "xz"]}
    starts |= {"b.so": b"", "b.zip": b"PK\3\4", "c.so": b"\x7fELF\1", "d": b"\x7fELF\2\1"}
    write(starts, "d")
    for name in starts:
        os.truncate(f"d/{name}", 2 << 40)
    judged = ["d/a.fatbin", "d/a.so", "d/a.tar(k)", "d/a.tar.gz(k)", "d/a.tar.xz(k)"]
    assert outcome("d") == (2, judged, [], ["d/b.zip"])

    must(tool("tar"), "czSf", "sparse.tgz", "d/d", "d/c.so", "a.so")
    assert outcome("sparse.tgz")[1] == ["sparse.tgz(a.so)"]
