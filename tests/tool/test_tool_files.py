"""cuda-arch on containers, shared libraries and broken files, and how it reports."""

import gzip
import io
import json
import os
import pty
import subprocess
import tarfile
import zipfile

import pytest
from harness import ROOT, run, tool
from tool.packing import tarred, zipped
from tool.support import cuda_arch, fatbin, files, host, must, program, ptx, refused, verdicts

KEEP = ["-shared", "-Wl,--no-as-needed"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    program()
    monkeypatch.chdir(tmp_path)


def test_members_of_containers_are_judged_one_by_one(tmp_path):
    members = {"README": b"text", "lib/a.so": host(tmp_path / "a.so", 80, "-shared").read_bytes()}
    members |= {"b.fatbin": fatbin(100), "inner.zip": zipped({"c.ptx": ptx(90)})}
    expected = {"(lib/a.so)": "jit", "(b.fatbin)": "fails", "(inner.zip)(c.ptx)": "jit"}
    for data in [zipped(members), *(tarred(members, how) for how in ["", "gz", "bz2", "xz"])]:
        (tmp_path / "x").write_bytes(data)
        assert verdicts("x", code=1) == {f"x{name}": each for name, each in expected.items()}
    assert sorted(os.listdir()) == ["a.so", "x"]
    (tmp_path / "x").write_bytes(gzip.compress(ptx(80)))
    assert verdicts("x") == {"x": "jit"}


def test_a_static_archive_is_one_file(tmp_path):
    objects = [host(tmp_path / f"a_long_name_for_{n}.o", n, "-c") for n in (80, 100)]
    must(tool("ar"), "rcs", "lib.a", *objects)
    assert verdicts("lib.a", code=1) == {"lib.a": "partial"}
    cuda_arch("check", "lib.a", "--gpu", "9.0").says("Objects a_long_name_for_100.o")


def test_windows_files(tmp_path):
    mingw = "x86_64-w64-mingw32-g++"
    host(tmp_path / "a.dll", 80, "-shared", "-s", compiler=mingw)
    host(tmp_path / "a.obj", 100, "-c", compiler=mingw)
    host(tmp_path / "big.obj", 80, "-c", "-Wa,-mbig-obj", compiler=mingw)
    assert verdicts(".", code=1) == {"./a.dll": "jit", "./a.obj": "fails", "./big.obj": "jit"}
    (tmp_path / "cut.dll").write_bytes((tmp_path / "a.dll").read_bytes()[:1500])
    refused(cuda_arch("inspect", "cut.dll"), "cut.dll: truncated")


def test_folders_with_loops_pipes_and_nothing(tmp_path):
    host(tmp_path / "d" / "sub" / "lib.so.1", 80, "-shared")
    for name, target in {"lib.so": "lib.so.1", "up": "..", "self": "self", "gone": "no"}.items():
        (tmp_path / "d" / "sub" / name).symlink_to(target)
    os.mkfifo("d/pipe")
    host(tmp_path / "d" / "CudaArchSelect" / "force" / "toolkit.so", 75, "-shared")
    (tmp_path / "d" / "notes.txt").write_text("MZ is not a program")
    assert list(files("inspect", "d")) == ["d/sub/lib.so.1"]
    refused(cuda_arch("inspect", "d/pipe"), "d/pipe: not a regular file")
    refused(cuda_arch("inspect", "d/sub/self"), "d/sub/self: Too many levels")
    os.mkdir("empty")
    cuda_arch("check", "empty", "--gpu", "9.0").quiet().says("No device code found")


def test_broken_files_exit_2_with_file_and_cause(tmp_path):
    library = host(tmp_path / "a.so", 80, "-shared").read_bytes()
    must(tool("ar"), "rc", "a.a", "a.so")
    archive = (tmp_path / "a.a").read_bytes()
    members = {"noise": os.urandom(99999), "a.so": library}
    wholes = [library, fatbin(80), archive, zipped(members), tarred(members), tarred(members, "gz")]
    for data in [*(whole[: len(whole) // 2] for whole in wholes), archive[:30], library[:3]]:
        (tmp_path / "bad").write_bytes(data)
        refused(cuda_arch("check", "a.so", "bad", "--gpu", "9.0"), "bad: truncated")

    stored = io.BytesIO()
    with zipfile.ZipFile(stored, "w") as good:
        good.writestr("k.ptx", ptx(80))
    for data, cause in {
        stored.getvalue().replace(b"sm_80", b"sm_90"): "CRC",
        zipped({"in.so": library[:-9]}): "bad(in.so): truncated",
        b"": "bad: the file is empty",
        b"#!/bin/sh\n" * 9: "bad: not a program",
        library.replace(b"ELF\2", b"ELF\1"): "bad: not a 64-bit",
    }.items():
        (tmp_path / "bad").write_bytes(data)
        refused(cuda_arch("inspect", "bad"), cause)
    refused(cuda_arch("inspect", "absent"), "absent: No such file")


def test_limits(tmp_path):
    data = ptx(80)
    for _ in range(4):
        data = zipped({"z": data})
    (tmp_path / "deep").write_bytes(data)
    assert verdicts("deep") == {"deep(z)(z)(z)(z)": "jit"}
    (tmp_path / "deep").write_bytes(zipped({"z": data}))
    refused(cuda_arch("inspect", "deep"), "nested deeper than the limit of 4")

    for gibibytes, limit in {5: "limit of 4 GiB", 33: "limit of 32 GiB"}.items():
        entry = tarfile.TarInfo("huge")
        entry.size = gibibytes << 30
        (tmp_path / "huge").write_bytes(gzip.compress(entry.tobuf() + fatbin(80) * 999))
        refused(cuda_arch("inspect", "huge"), limit)


def test_names_cannot_steer_the_terminal(tmp_path):
    name = "\x1b[2J\x07\u009b\r"
    members = {name: fatbin(100, "k\x1b[0m"), f"{name}.ptx": b"bad", f"{name}.so": b"\x7fELF\2\1"}
    (tmp_path / f"{name}.zip").write_bytes(zipped(members))
    for command in [["inspect"], ["check", "--gpu=9.0"], ["check", "--gpu=9.0", "--json"]]:
        done = subprocess.run([program(), *command, "."], capture_output=True, check=False)
        assert b"[2J" in done.stdout and b"[2J" in done.stderr
        assert (done.stdout + done.stderr).decode().replace("\n", "").isprintable()


@pytest.mark.parametrize("tags", ["--enable-new-dtags", "--disable-new-dtags"])
@pytest.mark.parametrize("variable", ["", "other", "arm;other"])
def test_libraries_are_those_that_the_loader_finds(tmp_path, tags, variable):
    for folder in ["lib", "other", "arm"]:
        host(tmp_path / folder / "libdeep.so", 80, "-shared")
        host(tmp_path / folder / "libnear.so", 80, *KEEP, f"-L{folder}", "-ldeep", "-lm")
    for path in (tmp_path / "arm").iterdir():
        path.write_bytes(path.read_bytes().replace(b"\3\0\x3e\0", b"\3\0\xb7\0", 1))
    search = f"-Wl,{tags},-rpath,/nowhere:${{ORIGIN}}/../lib"
    host(tmp_path / "bin" / "app.so", 80, *KEEP, "-Llib", "-lnear", search)

    same_libraries_as_ldd("bin/app.so", {"LD_LIBRARY_PATH": variable})


def same_libraries_as_ldd(path, env):
    listing = run(tool("ldd"), path, env=env).out
    loaded = {os.path.realpath(word) for word in listing.split() if "/" in word}
    found = files("check", path, "--gpu=9.0", env=env, code=2 * ("not found" in listing))
    assert {os.path.realpath(path) for path, file in found.items() if file["needed_by"]} == loaded
    return loaded


def test_the_build_for_this_processor_is_taken_from_glibc_hwcaps(tmp_path):
    host(tmp_path / "lib" / "libk.so", 80, "-shared")
    host(tmp_path / "app.so", 80, *KEEP, "-Llib", "-lk", "-Wl,-rpath,$ORIGIN/lib")
    for level in ["power10", "x86-64-v2", "x86-64-v3", "x86-64-v4", "x86-64-v9"]:
        host(tmp_path / "lib" / "glibc-hwcaps" / level / "libk.so", 80, "-shared")
        assert same_libraries_as_ldd("./app.so", {"LD_LIBRARY_PATH": ""})


def test_origin_is_beside_a_librarys_link_but_beside_a_programs_file(tmp_path):
    for folder, target in {"real": 80, "links": 90}.items():
        host(tmp_path / folder / "libk.so", target, "-shared")
    flags = ["-Wl,--no-as-needed,-rpath,$ORIGIN", "-Lreal", "-lk"]
    host(tmp_path / "real" / "plugin.so", 80, "-shared", *flags)
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    must(tool("gcc"), "main.c", "-o", "real/app", *flags)
    for name in ["plugin.so", "app"]:
        (tmp_path / "links" / name).symlink_to(f"../real/{name}")

    assert str(tmp_path / "links" / "libk.so") in same_libraries_as_ldd("links/plugin.so", {})
    started = run(tmp_path / "links" / "app", env={"LD_TRACE_LOADED_OBJECTS": "1"}).out
    assert list(verdicts("links/app")) == [word for word in started.split() if "/libk.so" in word]


def test_preloaded_libraries_come_first(tmp_path):
    for folder, target in {"lib": 80, "other": 90}.items():
        host(tmp_path / folder / "libk.so", target, "-shared", "-Wl,-soname,libk.so")
    host(tmp_path / "lib" / "libextra.so", 80, "-shared")
    host(tmp_path / "app.so", 80, *KEEP, "-Llib", "-lk", "-Wl,-rpath,$ORIGIN/lib")
    if b"__asan_init" in program().read_bytes():
        pytest.skip("AddressSanitizer wants to be loaded first")
    for names in ["other/libk.so", "absent.so:libextra.so ./other/libk.so"]:
        loaded = same_libraries_as_ldd("./app.so", {"LD_PRELOAD": names})
        assert str(tmp_path / "other" / "libk.so") in loaded


def test_the_libraries_of_files_in_a_folder_are_followed(tmp_path):
    library = host(tmp_path / "lib" / "libk.so", 100, "-shared")
    host(tmp_path / "bin" / "plugin.so", 80, "-shared")
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    flags = ["-Wl,--no-as-needed,-rpath,$ORIGIN/../lib", "-Llib", "-lk"]
    must(tool("gcc"), "main.c", "-o", "bin/app", *flags)
    assert sorted(verdicts("bin", code=1).values()) == ["fails", "jit"]
    assert verdicts("bin", "--exclude=app") == {"bin/plugin.so": "jit"}
    host(tmp_path / "plugins" / "a.so", 80, "-shared", *flags)
    assert sorted(verdicts("plugins", code=1).values()) == ["fails", "jit"]
    library.unlink()
    assert verdicts("plugins") == {"plugins/a.so": "jit"}
    (tmp_path / "bin" / "libk.so").write_text("not a library")
    assert cuda_arch("check", "bin", "--gpu=9.0").says("missing libk.so").code == 2
    host(tmp_path / "bin" / "for-a-launcher" / "libk.so", 80, "-shared")
    assert len(verdicts("bin")) == 2


def test_a_missing_library_leaves_doubt_unless_it_is_the_drivers(tmp_path):
    for name, code in {"libcuda.so.1": 0, "libnvidia-ml.so.1": 0, "libmine.so": 2}.items():
        host(tmp_path / "stub.so", 100, "-shared", f"-Wl,-soname,{name}")
        host(tmp_path / "app.so", 80, *KEEP, "stub.so")
        done = cuda_arch("check", "app.so", "--gpu", "9.0", env={"LD_LIBRARY_PATH": ""})
        assert done.code == code
    done.says("missing libmine.so, needed by app.so", "Cannot tell")


def test_libraries_that_need_each_other(tmp_path):
    host(tmp_path / "a.so", 80, "-shared")
    host(tmp_path / "b.so", 100, *KEEP, "./a.so")
    host(tmp_path / "a.so", 80, *KEEP, "./b.so")
    assert verdicts("a.so", code=1) == {"a.so": "jit", "./b.so": "fails"}


def test_strict_is_for_the_named_files(tmp_path):
    host(tmp_path / "vendor.so", 80, "-shared", host(tmp_path / "new.o", 100, "-c"))
    host(tmp_path / "app.so", 80, *KEEP, "./vendor.so")
    assert verdicts("app.so", code=1) == {"app.so": "jit", "./vendor.so": "partial"}
    old = ["--strict", "--allow-partial"]
    assert verdicts("app.so", *old) == {"app.so": "jit", "./vendor.so": "partial"}
    assert verdicts("app.so", "vendor.so", *old, code=1)["vendor.so"] == "partial"


def test_several_gpus_get_a_table_and_one_remedy(tmp_path):
    (tmp_path / "a.ptx").write_bytes(ptx(80))
    (tmp_path / "b.ptx").write_bytes(ptx(50))
    done = cuda_arch("check", "--gpu", "GTX 1080", "--gpu", "sm_90", "a.ptx", "b.ptx")
    assert done.code == 1
    done.says("1: 6.1 2: 9.0 File fails jit a.ptx jit jit b.ptx", "The driver is unknown")
    done.says('To fix a.ptx: rebuild with "61-real;90-real"', "using CUDA 11.8 to 12.9")


def test_remedies_suit_the_driver(tmp_path):
    (tmp_path / "k.ptx").write_bytes(ptx(30).replace(b"8.0", b"8.5"))

    def remedy(gpu, driver):
        found = files("check", "k.ptx", "--gpu", gpu, "--driver", driver, code=1)
        return found["k.ptx"]["verdicts"][0]["problems"][0]["remedy"]

    assert remedy("8.6", "535.104.05").startswith("update the driver to 555 or later (CUDA 12.5)")
    assert remedy("8.6", "11.4").endswith("using CUDA 11.1 to 11.8")
    assert remedy("3.5", "11.4").startswith("rebuild with 35-real")  # it has no newer driver
    assert remedy("8.7", "12.2").startswith("install a JetPack with CUDA 12.5")
    assert remedy("6.1", "590.44.01") == "install a driver of branch 580"


def test_colour_only_on_a_terminal(tmp_path):
    (tmp_path / "k.ptx").write_bytes(ptx(100))
    command = [program(), "check", "k.ptx", "--gpu", "9.0"]
    for no_color, coloured in {"": True, "1": False}.items():
        ours, theirs = pty.openpty()
        env = {"TERM": "xterm", "NO_COLOR": no_color}
        subprocess.run(command, stdout=theirs, env=env, check=False)
        assert (b"\x1b[31mfails" in os.read(ours, 4096)) == coloured
    assert "\x1b" not in run(*command).out


def test_command_line():
    version = (ROOT / "cmake" / "CudaArchSelect" / "VERSION").read_text()
    assert cuda_arch("--version").quiet().out.split() == ["cuda-arch", version.strip()]
    cuda_arch("--help").quiet().says("Examples:", "cuda-arch check ./app")
    refused(cuda_arch(), "Usage")
    refused(cuda_arch("check"), "path is required")
    refused(cuda_arch("chekc", "a"), "chekc")
    refused(cuda_arch("check", "a", "--gpu", "9.0", "--driver", ""), "like 12.4")
    assert json.loads(cuda_arch("inspect", "a", "--json").out)["errors"][0]["path"] == "a"
