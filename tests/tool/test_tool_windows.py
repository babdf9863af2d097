"""The program of the Windows wheel, under Wine."""

import json
import re
import shutil
import zipfile

import pytest
import wine
from harness import APP, KERNEL, PROJECT, ROOT, driver, tool
from tool.support import cuda_arch, fatbin, must, several_files, unpacked, wheel

H100 = ["--gpu", "9.0", "--driver", "13.5"]


@pytest.fixture
def exe(tmp_path):
    return unpacked("win_amd64", tmp_path)


def windows_file(output, target, *flags):
    """A program or DLL with a fatbin, and a function named after it that calls the others'."""
    name = output.stem
    calls = "".join(f"call {other.stem}\n" for other in flags if getattr(other, "stem", ""))
    data = ",".join(map(str, fatbin(target)))
    source = output.with_suffix(".s")
    output.parent.mkdir(exist_ok=True)
    source.write_text(f'.globl {name}\n{name}:\n{calls}ret\n.section .nv_fatb,"dr"\n.byte {data}\n')
    must(tool(wine.MINGW), "-nostdlib", source, *flags, f"-Wl,-e,{name}", "-o", output)
    source.unlink()
    return output


def test_it_needs_only_the_dlls_of_windows(exe):
    headers = must(tool("x86_64-w64-mingw32-objdump"), "-p", exe)
    names = {name.lower() for name in re.findall(r"DLL Name: (\S+)", headers)}
    others = {name for name in names if not name.startswith("api-ms-win-crt-")}
    assert {"kernel32.dll"} <= others <= {"advapi32.dll", "kernel32.dll", "shell32.dll"}


def test_the_manuals_command_finds_the_module_in_an_environment(tmp_path):
    prefix = tmp_path / "an environment"
    with zipfile.ZipFile(wheel("win_amd64")) as archive:
        archive.extractall(prefix / "Lib" / "site-packages")
    (prefix / "Scripts").mkdir()
    unpacked("win_amd64", prefix / "Scripts")
    project = wine.Project(tmp_path / "theirs")
    project.write(PROJECT, "set(CMAKE_CUDA_ARCHITECTURES 90)", APP)
    command = re.search(r"```bat\n(.*)", (ROOT / "docs" / "windows.md").read_text())[1]
    wine.write(project.source / "typed.bat", command.replace("%", "%%"))
    env = wine.developer_prompt()
    env["WINEPATH"] += f";{wine.path(prefix / 'Scripts')};{wine.path(wine.cmake().parent)}"
    done = wine.run("cmd", "/c", "typed.bat", env=env, cwd=project.source)
    done.says("1 target is built for 86")
    assert "ment/Lib/site-packages/cuda_arch/" in (project.binary / "CMakeCache.txt").read_text()


def test_it_gives_the_same_json_as_on_linux(exe, tmp_path):
    several_files(tmp_path / "données 日本")
    shutil.copy(next(wine.downloads().glob("runtime/*.whl")), tmp_path / "runtime.whl")
    for name, count in ("données 日本", 11), ("runtime.whl", 1):
        linux = cuda_arch("check", name, *H100, "--json", cwd=tmp_path)
        windows = wine.run(exe, "check", name, *H100, "--json", cwd=tmp_path)
        assert (windows.code, windows.out.replace("\\\\", "/")) == (linux.code, linux.out)
        assert sum(file["fatbins"] > 0 for file in json.loads(windows.out)["files"]) == count


def test_it_follows_dlls(exe, tmp_path):
    stale = windows_file(tmp_path / "on path" / "stale.dll", 120, "-shared")
    good = windows_file(tmp_path / "app" / "good.dll", 80, "-shared", stale)
    app = windows_file(tmp_path / "app" / "app.exe", 80, good)
    windows_file(stale.with_name("good.dll"), 120, "-shared")  # the program's own comes first

    lost = wine.run(exe, "check", app, *H100, "--json")
    assert (lost.code, [dll["name"] for dll in json.loads(lost.out)["missing"]]) == (
        2,
        [stale.name],
    )
    wine.run(exe, "check", app, *H100).says("Add its folder to PATH.")
    found = wine.run(exe, "check", app, *H100, "--json", env={"WINEPATH": wine.path(stale.parent)})
    verdicts = [
        (f["path"][-9:], f["verdicts"][0]["verdict"]) for f in json.loads(found.out)["files"]
    ]
    assert verdicts[1:] == [("\\good.dll", "jit"), ("stale.dll", "fails")]
    assert found.code == 1


def test_it_reads_a_machine_file_and_an_environment_with_any_name(exe, tmp_path):
    machine = tmp_path / "Büro 日本.txt"
    machine.write_text("GPU 0: Tesla T4 (UUID: GPU-1)\r\n", encoding="utf-16")
    site = tmp_path / "環境" / "Lib" / "site-packages"
    (site / "ops-1.0.dist-info").mkdir(parents=True)
    (site / "ops-1.0.dist-info" / "METADATA").write_text("Name: ops\nVersion: 1.0\n")
    (site / "ops-1.0.dist-info" / "RECORD").write_text("ops/_C.pyd,,\n")
    windows_file(site / "ops" / "_C.pyd", 80, "-shared")
    env = {"VIRTUAL_ENV": wine.path(tmp_path / "環境")}
    done = wine.run(exe, "env", "--machine", machine, env=env).says("Tesla T4", "ops 1.0")
    assert done.code == 1


@pytest.mark.parametrize(
    ("fault", "said"),
    [("noise", "RTX 3060"), ("crash", "the driver crashed"), ("hang", "did not answer in 20")],
)
def test_it_survives_the_driver(exe, fault, said):
    env = driver("8.6 NVIDIA GeForce RTX 3060", FAKE_FAULT=fault)
    assert "driver says" not in wine.run(exe, "detect", env=env).quiet().says(said).said


def test_verify_sees_a_stale_lib_and_a_stale_obj(exe, tmp_path):
    env = wine.developer_prompt()
    project = wine.Project(tmp_path / "a project")
    stale = project.file("stale.cu", KERNEL.replace("kernel", "stale"))
    for flag, name in ("-c", "old.obj"), ("-lib", "old.lib"):
        build = [wine.nvcc(), "--use-local-env", "-gencode=arch=compute_75,code=sm_75", flag, stale]
        assert wine.run(*build, "-o", project.source / name, env=env).code == 0
    lines = ["add_library(own STATIC kernel.cu)", "target_link_libraries(own ${PREBUILT})"]
    project.write(wine.INCLUDE, "project(app CUDA)", *lines, "cuda_arch_verify(own)")
    for name in ("old.lib", "old.obj", ""):
        prebuilt = f"-DPREBUILT={name and wine.path(project.source / name)}"
        project.configure("-GNinja", prebuilt, env=env, CUDA_ARCH_TOOL=wine.path(exe)).quiet()
        done = wine.run(project.cmake, "--build", project.binary, env=env)
        done.says("Verifying", *(["[not-covered]", f"a project/{name}"] if name else []))
        assert (done.code != 0) == bool(name)
