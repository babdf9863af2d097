"""Running cuda-arch, and making files for it to read."""

import json
import os
import struct
import tarfile
import zipfile
from pathlib import Path

import pytest
from harness import BUILD, CMAKE, nvcc, run, tool

PROGRAM = BUILD / "detect" / "cuda-arch" / "cuda-arch"


def program():
    return PROGRAM if PROGRAM.exists() else pytest.skip("cuda-arch is not built")


def cuda_arch(*arguments, env=None, cwd=None):
    return run(program(), *arguments, env=env, cwd=cwd)


def must(*command, cwd=None):
    done = run(*command, cwd=cwd)
    assert done.code == 0, str(done)
    return done.out


def files(*arguments, code=0, **where):
    """The entries of a JSON report, by path."""
    done = cuda_arch(*arguments, "--json", **where)
    assert done.code == code, str(done)
    return {file["path"]: file for file in json.loads(done.out)["files"]}


def verdicts(*arguments, **more):
    """The verdict on each file with device code, for an H100."""
    found = files("check", "--gpu", "9.0", *arguments, **more)
    return {path: f["verdicts"][0]["verdict"] for path, f in found.items() if f["fatbins"]}


def outcome(*arguments):
    """The exit code, and the paths of the files with code, the errors and the unread."""
    done = cuda_arch("check", "--gpu=9.0", "--json", *arguments)
    report = json.loads(done.out)
    judged = [file["path"] for file in report["files"] if file["fatbins"]]
    return done.code, judged, *([each["path"] for each in report[k]] for k in ["errors", "unread"])


def refused(done, *texts):
    assert done.code == 2, str(done)
    for text in texts:
        assert text in done.err, str(done)


def gencode(entries):
    """The nvcc flags for a CMake list."""
    for entry in entries.split(";"):
        target, _, kind = entry.partition("-")
        for code in {"real": ["sm"], "virtual": ["compute"], "": ["sm", "compute"]}[kind]:
            yield f"-gencode=arch=compute_{target},code={code}_{target}"


def build(output, entries, *flags, compiler=None, main=False):
    """Compiles a kernel named after the output, with the real nvcc."""
    program()
    name = output.name.split(".")[0]
    source = output.with_name(f"{name}.cu")
    launch = f"int main() {{ {name}_kernel<<<1, 1>>>(nullptr); }}\n" if main else ""
    source.write_text(f"__global__ void {name}_kernel(int* p) {{ *p = 1; }}\n{launch}")
    must(compiler or nvcc(), source, *gencode(entries), *flags, "-o", output)
    return output


def ptx(target, kernel="k"):
    return f".version 8.0\n.target sm_{target}\n.entry {kernel}() {{ ret; }}\n".encode()


def fatbin(target, kernel="k"):
    """A fatbin of PTX, made at once, for tests that are about what surrounds it."""
    text = ptx(target, kernel).ljust(128, b"\0")
    number, flags = int(str(target).removesuffix("a")), 0x100000 * str(target).endswith("a")
    image = struct.pack("<HHIQ8xHHI8xQ16x", 1, 0x101, 64, len(text), 0, 8, number, flags) + text
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(image)) + image


def host(output, target, *flags, compiler="g++"):
    """Builds a host file around such a fatbin."""
    output.parent.mkdir(parents=True, exist_ok=True)
    source = output.with_suffix(".s")
    data = ",".join(map(str, fatbin(target)))
    source.write_text(f'.section .nv_fatbin,"a"\n.byte {data}\n')
    must(tool(compiler), "-nostdlib", source, "-o", output, *flags)
    source.unlink()
    return output


def wheel(platform):
    """One that scripts/wheel has put into the folder that TEST_WHEELS names."""
    found = list(Path(os.environ.get("TEST_WHEELS", "/none")).glob(f"cuda_arch-*{platform}.whl"))
    return found[0] if found else pytest.skip(f"scripts/wheel has not built the one for {platform}")


def unpacked(platform, folder):
    """The program of that wheel."""
    with zipfile.ZipFile(wheel(platform)) as archive:
        (name,) = (name for name in archive.namelist() if "/scripts/" in name)
        output = folder / Path(name).name
        output.write_bytes(archive.read(name))
    output.chmod(0o755)
    return output


def several_files(folder):
    """A folder with code in each kind of file that the tool's libraries unpack."""
    folder.mkdir()
    for name, target in {"a": 75, "b": 90, "grüße 日本": 120}.items():
        (folder / f"{name}.fatbin").write_bytes(fatbin(target))
    host(folder / "lib" / "libk.so", 80, "-shared")
    for suffix in ("gz", "bz2", "xz"):
        with tarfile.open(folder / f"packed.tar.{suffix}", f"w:{suffix}") as archive:
            archive.add(folder / "grüße 日本.fatbin", "é/日本.fatbin")
    with zipfile.ZipFile(folder / "packed.whl", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "lib" / "libk.so", "é/日本.so")
    pack = [CMAKE, "-E", "tar", "cf"]
    must(*pack, "packed.7z", "--format=7zip", "a.fatbin", "b.fatbin", cwd=folder)
    must(*pack, "packed.tar.zst", "--zstd", "a.fatbin", cwd=folder)
    return folder
