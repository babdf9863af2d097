"""A Windows machine under Wine, which the tests share. docs/testing.md says what in it is real.

    wine.run(wine.cmake(), "--version")
    wine.Project(folder).write(...).configure("-GNinja", env=wine.developer_prompt())

A Path among the arguments becomes a Windows path. The environments are an ordinary prompt, a
developer prompt, and one in which CMake finds Visual Studio; each has an RTX 3060 unless it is
given another `driver`.
"""

import fcntl
import functools
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import harness
import pytest
from harness import BUILD, MODULE, Run, driver, flags, tool

HERE = Path(__file__).resolve().parent
PREFIX = BUILD / "tests" / "wine"
MINGW = "x86_64-w64-mingw32-g++-posix"
TOOLKITS = r"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA"
STUDIOS = {  # the major version, and the toolsets, with the default one last
    2019: (16, ["14.29.30133"]),
    2022: (17, ["14.16.27023", "14.44.35207"]),
    2026: (18, ["14.44.35207", "14.50.35717"]),
}
TOOLS = ["cl", "link", "lib", "rc", "mt"]
HEADERS = "assert.h corecrt.h corecrt_math.h crtdefs.h ctype.h math.h stdio.h stdlib.h string.h"
HEADERS += " time.h cmath cstdarg cstdio cstdlib functional new utility"
RTX_3060 = driver("8.6 NVIDIA GeForce RTX 3060", version="620.12")


def path(file):
    """A file of this machine, as Windows programs name it."""
    return f"Z:{file}"


def on_c(name):
    """A file on drive C, as this machine names it."""
    return PREFIX / "drive_c" / name[3:].replace("\\", "/")


INCLUDE = f'include("{path(MODULE)}")'


def downloads():
    return Path(os.environ.get("TEST_WINDOWS") or pytest.skip("the Windows tools are not here"))


def cmake(version="4.5"):
    return downloads() / f"cmake-{version}" / "cmake" / "data" / "bin" / "cmake.exe"


def nvcc(version="13.5"):
    return rf"{TOOLKITS}\v{version}\bin\nvcc.exe"


def studio(year):
    return rf"C:\Program Files\Microsoft Visual Studio\{year}\Community"


def compilers(year, toolset):
    return rf"{studio(year)}\VC\Tools\MSVC\{toolset}\bin\Hostx64\x64"


def prompt(fake=RTX_3060, cuda="13.5", studios=(2022,)):
    """cmd.exe, with a toolkit on PATH as its installer leaves it."""
    folders = [path(downloads() / "ninja" / "bin"), *([rf"{TOOLKITS}\v{cuda}\bin"] if cuda else [])]
    installed = ";".join(map(studio, studios))
    return fake | {"WINEPATH": ";".join(folders), "TEST_STUDIOS": installed, "PROMPT": "$P$G"}


def developer_prompt(fake=RTX_3060, cuda="13.5", year=2022, toolset=None):
    env = prompt(fake, cuda, [year])
    env["WINEPATH"] += ";" + compilers(year, toolset or STUDIOS[year][1][-1])
    return env | {"INCLUDE": r"C:\include", "LIB": r"C:\include"}


def with_visual_studio(fake=RTX_3060, cuda="13.5", year=2022):
    """Wine lacks the installer's COM interface, so CMake is told as by the Enterprise WDK."""
    major = STUDIOS[year][0]
    kit = {"EnterpriseWDK": "True", "DisableRegistryUse": "True", "VSINSTALLDIR": studio(year)}
    kit |= {"VisualStudioVersion": f"{major}.0", "CMAKE_GENERATOR_PLATFORM": "x64"}
    return prompt(fake, cuda, [year]) | kit | {"CMAKE_GENERATOR": f"Visual Studio {major} {year}"}


def launch(*command, env=None, cwd=None):
    """Output goes to files, since Wine's services would hold a pipe open. CMake may print the whole
    environment, so little of ours is passed on."""
    base = {"PATH": os.defpath, "HOME": str(PREFIX), "LANG": "C.UTF-8", "WINEPREFIX": str(PREFIX)}
    base |= {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "nvcuda,nvml=n;mscoree,mshtml,winedbg.exe="}
    base |= {"TEST_PYTHON": sys.executable, "TEST_STAND_INS": str(HERE / "stand_ins.py")}
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err}
        done = subprocess.run(command, env=base | (env or {}), cwd=cwd, timeout=600, **streams)
        out.seek(0)
        err.seek(0)
        texts = [file.read().decode(errors="replace").replace("\r\n", "\n") for file in (out, err)]
    return Run(done.returncode, *texts)


def write(file, *lines):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{line}\n" for line in lines), newline="\r\n")


def install_driver():
    fake = HERE.parent / "fake_driver"
    for source, name in {"cuda": "nvcuda.dll", "nvml": "nvml.dll", "smi": "nvidia-smi.exe"}.items():
        kind = ["-shared"] if name.endswith("dll") else []
        target = on_c(rf"C:\windows\system32\{name}")
        harness.run(MINGW, "-static", "-s", *kind, fake / f"{source}.cpp", "-o", target).quiet()


def install_visual_studio():
    forward = PREFIX / "forward.exe"
    harness.run(MINGW, "-static", "-s", "-municode", HERE / "forward.cpp", "-o", forward).quiet()
    programs = [r"C:\Program Files (x86)\Microsoft Visual Studio\Installer\vswhere"]
    for year, (major, toolsets) in STUDIOS.items():
        programs.append(rf"{studio(year)}\MSBuild\Current\Bin\MSBuild")
        for toolset in toolsets:
            programs += [rf"{compilers(year, toolset)}\{name}" for name in TOOLS]
        programs.append(compilers(year, toolsets[-1]).replace("x64", "x86") + r"\cl")
        build = on_c(rf"{studio(year)}\VC\Auxiliary\Build")
        write(build / "Microsoft.VCToolsVersion.default.txt", toolsets[-1])
        folder = compilers(year, toolsets[-1])
        for name in ("vcvars64.bat", "vcvarsall.bat"):
            write(build / name, r"@set INCLUDE=C:\include", f'@set "PATH={folder};%PATH%"')
        # Only CUDA 13.5 has its files in Visual Studio, and 2019 has none.
        customizations = rf"{studio(year)}\MSBuild\Microsoft\VC\v{major}0\BuildCustomizations"
        write(on_c(customizations) / ("CUDA 13.5.props" if year > 2019 else "masm.props"))
    for program in programs:
        on_c(program).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(forward, on_c(f"{program}.exe"))
    for name in HEADERS.split():
        write(on_c(r"C:\include") / name, '#include "library.h"')
    shutil.copy(HERE / "library.h", on_c(r"C:\include"))
    write(PREFIX / "leave.cpp", 'extern "C" int leave() { return 1; }')
    harness.run(MINGW, "-c", PREFIX / "leave.cpp", "-o", on_c(r"C:\include\leave.obj")).quiet()


def install_toolkits():
    for version in ("13.0", "13.5"):
        root = on_c(rf"{TOOLKITS}\v{version}")
        shutil.copytree(downloads() / f"cuda-{version}/nvidia/cu13", root, copy_function=os.symlink)
        write(root / f"extras/visual_studio_integration/MSBuildExtensions/CUDA {version}.props")


@functools.cache
def start():
    """Makes the prefix if it is missing or out of date. Its server ends by itself when idle."""
    for name in ("wine", "clang-19", "lld-link-19", MINGW):
        tool(name)
    sources = [Path(__file__), HERE / "forward.cpp", HERE / "library.h"]
    sources += sorted((HERE.parent / "fake_driver").glob("*pp"))
    key = hashlib.sha256(b"".join([bytes(downloads()), *map(Path.read_bytes, sources)]))
    stamp = PREFIX / key.hexdigest()
    PREFIX.mkdir(parents=True, exist_ok=True)
    with open(PREFIX.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists():
            launch("wineserver", "-k")
            shutil.rmtree(PREFIX)
            PREFIX.mkdir()
        launch("wineserver", "-p10")
        if not stamp.exists():
            assert launch("wine", "winecfg", "-v", "win10").code == 0  # nvcc refuses Windows 7
            install_driver()
            install_visual_studio()
            install_toolkits()
            stamp.touch()


def run(*command, env=None, cwd=None):
    """Runs a Windows program, by default from an ordinary prompt."""
    start()
    words = [path(word) if isinstance(word, Path) else word for word in command]
    env = prompt() if env is None else env
    # Start on drive Z, with the projects. CMake 3.22 asks for the full path of "Z:", and from
    # another drive Wine 8 then writes past the end of a buffer.
    return launch("wine", *words, env=env, cwd=cwd or PREFIX)


def script(env=None, version="4.5", **settings):
    return run(cmake(version), *flags(settings), "-P", MODULE, env=env)


def images(binary):
    """The device code in a Windows file. cuobjdump reads only ELF here, so it gets the section."""
    section = binary.with_suffix(".fatbin")
    objcopy = tool("x86_64-w64-mingw32-objcopy")
    harness.run(objcopy, "-O", "binary", "-j", ".nv_fatb*", binary, section).quiet()
    return harness.images(section)


class Project(harness.Project):
    """A project that Windows' CMake configures. Its files include the module with wine.INCLUDE."""

    def __init__(self, folder, source=None, version="4.5"):
        super().__init__(folder, source)
        self.cmake = cmake(version)

    def configure(self, *arguments, env=None, cwd=None, **settings):
        where = ["-S", self.source, "-B", self.binary]
        return run(self.cmake, *where, *flags(settings), *arguments, env=env, cwd=cwd)

    def build(self, *arguments, env=None):
        done = run(self.cmake, "--build", self.binary, *arguments, env=env)
        assert done.code == 0, str(done)
        return done
