"""The module under Wine: the real cmake.exe, ninja.exe and nvcc.exe, and stand-ins for the rest."""

import json
import re

import pytest
import wine
from force.test_force_wrapper import BLEND
from harness import APP, ROOT, driver, images, run, tool
from wine.stand_ins import Project as Vcxproj

GTX_1060 = driver("6.1 NVIDIA GeForce GTX 1060", cuda="13.0", version="581.57")
CUDA_13_0 = "C:/Program Files/NVIDIA GPU Computing Toolkit/CUDA/v13.0"
SPELLINGS_OF_86 = {
    "3.22": "compute_86,compute_86;compute_86,sm_86",
    "4.5": "arch=compute_86,code=[compute_86,sm_86]",
}
STRICT = ["-Wall", "-Wextra", "-Werror", "-static"]
POWERSHELL = {"PSModulePath": r"C:\Users\A\Documents\PowerShell\Modules;C:\Modules"}


def app(tmp_path, languages="CUDA", version="4.5"):
    project = wine.Project(tmp_path / "a project", version=version)
    return project.write(wine.INCLUDE, f"project(app {languages})", APP)


def toolset_flag(done):
    """The first -T that a message offers."""
    return ["-T", re.search(r'^ +-T "?([^"\n]+)', done.err, re.MULTILINE)[1]]


@pytest.mark.parametrize("languages", ["CUDA", "CXX CUDA"])
@pytest.mark.parametrize("version", ["3.22", "4.5"])
def test_visual_studio_builds_for_a_3060_and_refuses_a_1060(tmp_path, version, languages):
    project = app(tmp_path, languages, version)
    done = project.configure(env=wine.with_visual_studio()).quiet().says("RTX 3060")
    assert "nvidia-smi" not in done.said
    for configuration in ("Debug", "Release", "MinSizeRel", "RelWithDebInfo"):
        settings = Vcxproj(project.binary / "app.vcxproj", configuration)
        codes = re.findall(r"arch=\S+", settings.value("CudaCompile", "AdditionalOptions"))
        codes += settings.value("CudaCompile", "CodeGeneration").split()
        assert codes == [SPELLINGS_OF_86[version]]

    done = project.configure(env=wine.with_visual_studio(GTX_1060))
    done.refused("gpu-too-old", "GTX 1060", "install CUDA 12.9", "-T cuda=12.9")


def test_visual_studio_is_told_the_toolkit_and_the_compiler_with_t(tmp_path):
    env = wine.with_visual_studio(year=2026)
    project = app(tmp_path)
    done = project.configure("-T", f"host=x64,cuda={CUDA_13_0}", env=env)
    done.refused("host-compiler", "Host MSVC 14.50", "2019 and 2022", "installed MSVC 14.44")
    assert toolset_flag(done)[1] == f"v143,host=x64,cuda={CUDA_13_0}"

    project.binary = tmp_path / "new"
    done = project.configure(*toolset_flag(done), env=env, TOOLKIT="13.5")
    done.warned("two-toolkits", "Toolkit 13.0", '-T "v143,host=x64,cuda=13.5"')
    project.build("--target", "app", "--config", "Release", env=env)
    assert wine.images(project.output("app.exe")) == {"86-real", "86-virtual"}


def test_visual_studio_with_a_compiler_that_is_too_old(tmp_path):
    done = app(tmp_path, version="3.22").configure("-Tv141", env=wine.with_visual_studio())
    done.refused("host-compiler", "Host MSVC 14.16", "installed MSVC 14.44", "-T v143")


def test_visual_studio_without_the_toolkit_that_is_asked_for(tmp_path):
    old_driver = driver("8.6", cuda="13.0", version="581.57")
    done = app(tmp_path).configure("-Tcuda=12.4", env=wine.with_visual_studio(old_driver))
    done.refused("no-toolkit", "CUDA 12.4", "Found 13.5", "use the installed CUDA 13.0")
    assert toolset_flag(done)[1] == f"cuda={CUDA_13_0}"

    done = app(tmp_path / "b").configure(env=wine.with_visual_studio(old_driver, year=2019))
    done.refused("no-toolkit", "no toolkit's integration", f'-T "cuda={CUDA_13_0}"')


def test_a_prompt_from_before_the_toolkit_was_installed(tmp_path):
    """The stand-in for MSBuild does not miss CUDA_PATH_V13_5, so NVIDIA's words are handed in."""
    said = "error : The CUDA Toolkit v13.5 directory '' does not exist.  Please verify the"
    lines = [wine.INCLUDE, "project(app NONE)", f'_cuda_arch_explain_msbuild("{said}")']
    done = wine.Project(tmp_path).write(*lines).configure(env=wine.with_visual_studio())
    done.refused("no-toolkit", "CUDA_PATH_V13_5", "new prompt")
    assert toolset_flag(done)[1] == f"cuda={CUDA_13_0.replace('13.0', '13.5')}"


def test_an_installed_compiler_is_offered_for_a_toolkit_without_a_known_limit(tmp_path):
    lines = [wine.INCLUDE, "_cuda_arch_use(toolkit/HostCompiler)"]
    for version in ("12.3", "12.5", "99.0"):
        lines += [f"_cuda_arch_other_host(host {version} msvc)", 'message("${host.number}")']
    wine.write(tmp_path / "hosts.cmake", "cmake_policy(VERSION 3.22)", *lines)
    env = wine.prompt(studios=[2019, 2026]) | {"CUDA_ARCH_GPUS": "8.6", "CUDA_ARCH_TOOLKIT": "13.0"}
    done = wine.run(wine.cmake(), "-P", tmp_path / "hosts.cmake", env=env)
    assert done.err.split()[-3:] == ["1929", "1944", "1950"]


def test_ninja_is_sent_to_the_right_prompt(tmp_path):
    vcvars = rf'"{wine.studio(2026)}\VC\Auxiliary\Build\vcvars64.bat" -vcvars_ver='
    ordinary = wine.prompt(cuda="13.0", studios=[2026])
    done = app(tmp_path / "a").configure("-GNinja", env=ordinary)
    done.refused("host-compiler", "cannot find", f"{vcvars}14.44")

    too_new = wine.developer_prompt(cuda="13.0", year=2026)
    done = app(tmp_path / "b").configure("-GNinja", env=too_new)
    done.refused("host-compiler", "Host MSVC 14.50", f"{vcvars}14.44")

    x86 = wine.developer_prompt(year=2026)
    x86["WINEPATH"] = x86["WINEPATH"].replace("x64", "x86")
    done = app(tmp_path / "c").configure("-GNinja", env=x86)
    done.refused("host-compiler", "32-bit", f"{vcvars}14.50")


def test_ninja_finds_a_toolkit_and_forces_it(tmp_path):
    project = wine.Project(tmp_path / "a project")
    again = 'set(CMAKE_CUDA_COMPILER "$ENV{ProgramFiles}/NVIDIA GPU Computing Toolkit/CUDA/v13.0'
    own = ["set(CMAKE_CUDA_ARCHITECTURES 90)", "add_executable(app ../main.cu)"]
    own += ["set_property(TARGET app PROPERTY CUDA_SEPARABLE_COMPILATION ON)"]
    own += ["add_library(emptied OBJECT EXCLUDE_FROM_ALL blend.cu)"]
    fatbin = '-fatbin "${CMAKE_SOURCE_DIR}/kernel.cu" -arch=sm_80'
    own += [f"add_custom_target(code ALL ${{CMAKE_CUDA_COMPILER}} {fatbin})"]
    project.file("sub/blend.cu", BLEND)
    project.file("sub/CMakeLists.txt", f'{again}/bin/nvcc")', *own)
    project.write("project(app CUDA)", "add_subdirectory(sub)")
    env = wine.developer_prompt(driver("8.6", cuda="13.0", version="581.57"), cuda=None)
    injected = {"CMAKE_PROJECT_TOP_LEVEL_INCLUDES": wine.path(wine.MODULE)}
    done = project.configure("-GNinja", env=env, FORCE="ON", **injected)
    done.quiet().says("Toolkit 13.0", "as CMake finds no nvcc, among 13.0 and 13.5")
    project.build(env=env)
    assert wine.images(project.output("app.exe")) == {"86-real"}  # as a device link leaves it
    assert images(project.output("kernel.fatbin")) == {"86-real", "86-virtual"}
    done = wine.run(wine.cmake(), "--build", wine.path(project.binary), "-t", "emptied", env=env)
    assert done.says("has a body for 90", "blend").code != 0


def test_a_script_detects_from_an_ordinary_prompt(tmp_path):
    (tmp_path / "R&D-café").mkdir()
    folder = ["-E", "env", f"TEMP={wine.path(tmp_path)}/R&D-café"]
    done = wine.run(wine.cmake(), *folder, wine.cmake("3.22"), "-P", wine.MODULE)
    assert done.says("RTX 3060").list == "86"
    assert "nvidia-smi" not in done.said

    bare = wine.prompt(cuda=None, studios=[])
    done = wine.script(env=bare).says("nvidia-smi was asked", "620.12, for CUDA 13.5")
    assert done.list == "86"
    machine = json.loads(wine.script(env=bare, FORMAT="machine").out)
    assert machine["gpus"] == [{"name": "NVIDIA GeForce RTX 3060", "capability": "8.6"}]


@pytest.mark.parametrize(
    ("shell", "commands"),
    [
        ({"PROMPT": "$P$G"}, {"set CUDA_VISIBLE_DEVICES="}),
        (POWERSHELL, {"Remove-Item Env:CUDA_VISIBLE_DEVICES"}),
        ({"MSYSTEM": "MINGW64"}, {"unset CUDA_VISIBLE_DEVICES"}),
        ({}, {"set CUDA_VISIBLE_DEVICES=", "Remove-Item Env:CUDA_VISIBLE_DEVICES"}),
    ],
)
def test_fixes_suit_the_shell(shell, commands):
    env = wine.RTX_3060 | {"CUDA_VISIBLE_DEVICES": "-1"} | shell
    done = wine.script(env=env, POLICY="native", TOOLKIT="12.9").refused("no-gpu")
    lines = {line.strip() for line in done.err.splitlines()}
    assert {line for line in lines if re.fullmatch(r"\S+ \S*VISIBLE\S*", line)} == commands
    quote = "" if "MSYSTEM" in shell else '"'  # PowerShell would split it at the dot
    assert f"{quote}-DCUDA_ARCH_GPUS=12.1{quote}" in lines


def test_cmd_reads_a_printed_word_back(tmp_path):
    words = ["-DA=7.5,8.6", r"C:\R&D (1)\$a`b", "a;b|c<d>^e", "ends in \\"]
    lines = [f'include("{wine.path(ROOT)}/cmake/CudaArchSelect/Load.cmake")']
    lines += ["_cuda_arch_use(support/Shell)"]
    for word in words:
        lines += [f"_cuda_arch_shell_word(word [[{word}]])", 'message("${word}")']
    wine.write(tmp_path / "quote.cmake", "cmake_policy(VERSION 3.22)", *lines)
    printed = wine.run(wine.cmake(), "-P", tmp_path / "quote.cmake").err.splitlines()
    echo = f'@"{wine.path(wine.cmake())}" -E echo'
    wine.write(tmp_path / "paste.bat", *(f"{echo} {word}" for word in printed))
    assert wine.run("cmd", "/c", "paste.bat", cwd=tmp_path).out.splitlines() == words


def test_the_probe(tmp_path):
    probe = tmp_path / "probe.exe"
    source = ROOT / "detect" / "probe" / "probe.cpp"
    run(tool(wine.MINGW), "-std=c++98", *STRICT, source, "-o", probe).quiet()

    def machine(**more):
        return json.loads(wine.run(probe, env=driver("7.5 T4", "9.0 H100", **more)).out)

    assert [gpu["capability"] for gpu in machine()["gpus"]] == ["7.5", "9.0"]
    masked = machine(CUDA_VISIBLE_DEVICES=1)
    assert (masked["gpus"][0]["name"], masked["hidden"][0]["name"]) == ("H100", "T4")
    assert masked["driver"]["cuda"] == "13.5"
    assert masked["driver"]["library"].endswith("nvcuda.dll")
    assert machine(FAKE_CUDA_STATUS=803, FAKE_NVML_STATUS=18)["status"] == "broken"
    assert machine(WINEDLLOVERRIDES="nvcuda,nvml=")["status"] == "no-driver"


def test_the_fixes_of_the_tool_and_the_guard_are_not_those_for_linux():
    advice = json.loads((ROOT / "cmake" / "CudaArchSelect" / "advice.json").read_text())
    causes = ["fabric", "compat-library", "compat-unsupported", "not-loaded", "no-permission"]
    for cause in [*causes, "blocked"]:
        assert not re.search(r"sudo|LD_LIBRARY_PATH|/dev/|srun", advice[cause]["windows"])


def test_the_wrapper_passes_words_on(tmp_path):
    body = 'for (int i = 1; i < n; ++i) printf("<%s>", v[i]); puts(getenv("NVCC_APPEND_FLAGS"));'
    main = f"int main(int n, char** v) {{ {body} exit(7); }}"
    wine.write(tmp_path / "echo.cpp", "#include <stdio.h>", "#include <stdlib.h>", main)
    (tmp_path / "flags").write_text("-arch=sm_35 -G")
    real, forced = tmp_path / "real one.exe", tmp_path / "wrapper.exe"
    wrapper = ROOT / "detect" / "force" / "wrapper.cpp"
    for source, program in ((tmp_path / "echo.cpp", real), (wrapper, forced)):
        run(tool(wine.MINGW), "-std=c++11", *STRICT, source, "-o", program).quiet()

    env = {"NVCC_APPEND_FLAGS": "-g -arch=sm_50"}
    words = [wine.path(real), "-D_CUDA_ARCH_LIST=86-real", "a b\\", '"c"', "", "-optf", "flags"]
    done = wine.run(forced, *words, env=env, cwd=tmp_path)
    copy = next(tmp_path.glob("options-*"))
    assert (done.code, copy.read_text()) == (7, " -G")
    assert done.says('<a b\\><"c"><><-optf><', f"{copy.name}><--gen", "sm_86>-g").out.endswith(
        "-g \n"
    )
