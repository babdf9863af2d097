"""Finding the toolkit and the host compiler that work."""

import os
import random
import re
import shlex
from pathlib import Path

import pytest
from harness import (
    CMAKE,
    INCLUDE,
    PROJECT,
    ROOT,
    TABLE,
    driver,
    example,
    images,
    run,
    script,
    tool,
    toolkit,
    toolkits,
)
from project_cases import cases, replay

SYSTEM = "/usr/bin:/bin"


def alone(*folders, gpu="8.6", **more):
    """An environment in which nothing names a toolkit, with these folders first on PATH."""
    path = ":".join([*map(str, folders), SYSTEM])
    return driver(gpu, **{"PATH": path, "CUDACXX": "", "CUDA_PATH": ""} | more)


def folder_of(version):
    return Path(toolkit(version)).parent


def program(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["#!/bin/sh", *lines, ""]))
    path.chmod(0o755)
    return path


def pasted(done):
    """The flags of the first fix that has some."""
    return shlex.split(re.search(r"^ +(-D.*)$", done.err, re.MULTILINE)[1])


@pytest.fixture
def gcc_14(tmp_path):
    """A folder in which gcc is a real GCC 14."""
    real = os.environ.get("TEST_GCC_14") or tool("gcc-14")
    return program(tmp_path / "new gcc" / "gcc", f'exec "{real}" "$@"').parent


@cases("toolkits")
def test_projects(case, project, monkeypatch):
    for name in ("CUDACXX", "CUDA_PATH"):
        monkeypatch.delenv(name, raising=False)
    replay(case, project)


def test_a_gcc_that_is_too_new_is_refused_briefly_and_the_fix_builds(tmp_path, gcc_14):
    hello, env = example("hello", tmp_path), alone(gcc_14, folder_of("12.4"))
    done = hello.configure(env=env).refused("host-compiler", "GCC 14", "later than 13")
    assert len(done.err.splitlines()) < 20
    hello.configure(*pasted(done), env=env).quiet()
    hello.build(env=env)
    assert images(hello.output("hello")) == {"86-real", "86-virtual"}


def test_auto_takes_a_host_compiler_that_fits_unless_one_is_named(project, gcc_14):
    project.write(INCLUDE, PROJECT)
    env = alone(gcc_14, folder_of("12.4"), gpu="6.1")
    named = env | {"CUDAHOSTCXX": str(gcc_14 / "gcc")}
    project.configure(env=named, TOOLKIT="auto").refused("host-compiler", "unset CUDAHOSTCXX")
    project.configure(env=env).quiet().says("as CUDA 12.4 rejects the default one")

    env["PATH"] += f":{folder_of('12.9')}"
    done = script(env=named | env, TOOLKIT="auto").says("12.4, accepts no host compiler here")
    assert "Toolkit 12.9" in done.said


@pytest.mark.parametrize("first", [{}, {"TOOLKIT": "13"}])
def test_auto_rescues_a_folder_that_was_refused(project, first):
    project.write(INCLUDE, PROJECT)
    env = alone(folder_of("13.2"), folder_of("12.9"), gpu="6.1")
    project.configure(env=env, CMAKE_CUDA_COMPILER_FORCED="ON", **first).refused("gpu-too-old")
    project.configure(env=env, TOOLKIT="auto").quiet().says("Toolkit 12.9")


def test_a_refusal_does_not_lose_the_compiler_that_cudacxx_named(project, gcc_14):
    project.write(INCLUDE, PROJECT)
    env = alone(gcc_14, folder_of("12.9"))
    done = project.configure(env=env | {"CUDACXX": toolkit("12.4")}).refused("host-compiler")
    project.configure(*pasted(done), env=env).quiet().says("Toolkit 12.4")


def test_auto_asks_the_toolkit_that_it_takes_once(project, tmp_path):
    project.write(INCLUDE, PROJECT)
    log = tmp_path / "log"
    program(tmp_path / "bin" / "nvcc", f'echo "$@" >>"{log}"', f'exec "{toolkit("12.9")}" "$@"')
    env = alone(tmp_path / "bin", gpu="6.1")
    project.configure(env=env, TOOLKIT="auto", CMAKE_CUDA_COMPILER_FORCED="ON").quiet()
    assert log.read_text().splitlines().count("--help") == 1


def test_nvccs_check_can_be_waived(project, gcc_14):
    project.write(INCLUDE, PROJECT)
    env = alone(gcc_14, folder_of("12.4"), CUDAFLAGS="-allow-unsupported-compiler")
    done = project.configure(env=env, TOOLKIT="12.4")  # it gets as far as GCC 14's own headers
    assert (done.reasons, "-ccbin" in done.said) == ([], False)
    assert "CMAKE_CUDA_HOST_COMPILER" not in (project.binary / "CMakeCache.txt").read_text()


def test_a_host_compiler_that_does_not_exist(project):
    project.write(INCLUDE, PROJECT)
    env = alone(folder_of("12.9"), NVCC_CCBIN="/no/g++")  # a newer CMake checks its own variable
    done = project.configure(env=env)
    done.refused("host-compiler", "cannot find the host compiler", "/no/g++")
    project.configure(*pasted(done), env=env).quiet()


def test_ccbin_is_respected(project, tmp_path):
    project.write(INCLUDE, PROJECT)
    host = program(tmp_path / "g++", 'exec g++ -U__GNUC__ -D__GNUC__=99 "$@"')
    env = alone(folder_of("12.4"), CUDAFLAGS=f"-ccbin {host}")
    done = project.configure(env=env, TOOLKIT="12.4")
    done.refused("host-compiler", "GCC 99", "take -ccbin out")
    assert "CMakeDetermineCompilerId" not in done.said


def test_advice_for_a_toolkit_minds_the_host_compiler(gcc_14):
    done = script(env=alone(gcc_14, folder_of("13.2"), gpu="6.1", cuda="12.4", version="550.54.14"))
    done.refused("gpu-too-old", "nothing newer than GCC 13", "-DCMAKE_CUDA_HOST_COMPILER=/")


def test_the_limits_are_those_of_each_header():
    for version, compiler in toolkits().items():
        include = re.search(r'INCLUDES="-I([^"]+)"', run(compiler, "-v", "no-such-input").err)[1]
        header = (Path(include) / "crt" / "host_config.h").read_text()
        assert TABLE["toolkits"][version]["hosts"] == {
            "gcc": int(re.search(r"#if __GNUC__ > (\d+)", header)[1]),
            "clang": int(re.search(r"clang version must be less than (\d+)", header)[1]) - 1,
            "msvc": int(re.search(r"#if _MSC_VER < \d+ \|\| _MSC_VER >= (\d+)", header)[1]) - 1,
        }, version


def test_a_link_outside_the_toolkit(project, tmp_path):
    project.write(INCLUDE, PROJECT)
    (tmp_path / "nvcc").symlink_to(toolkit("12.9"))
    env = alone(tmp_path, gpu="6.1")
    assert script(env=env, TOOLKIT="auto", FORMAT="compiler").list == toolkit("12.9")
    done = project.configure(env=env).refused("no-toolkit", "link outside its toolkit")
    project.configure(*pasted(done), env=env).quiet()


def test_a_toolkit_that_is_gone_from_under_the_build_folder(project, tmp_path):
    project.write(INCLUDE, PROJECT)
    link = tmp_path / "cuda"
    link.symlink_to(folder_of("12.9").parent)
    project.configure(env=alone(link / "bin"), CMAKE_CUDA_COMPILER_FORCED="ON").quiet()
    link.unlink()
    done = project.configure(env=alone(folder_of("12.4")))
    done.refused("no-toolkit", "Found 12.4", "configure a new build folder")


def test_a_bad_nvcc_is_skipped_with_a_note(tmp_path):
    faults = {
        "echo 'no licence' >&2; exit 3": "failed (3) no licence",
        "exec sleep 15": "did not answer",
        "exec yes": "does not stop printing",
        "echo '[hello; \\ ${x}'": "does not print nvcc's version",
    }
    bad = [program(tmp_path / f"[{n}] a" / "nvcc", line) for n, line in enumerate(faults)]
    env = alone(*(path.parent for path in bad), folder_of("12.9"), gpu="6.1")
    done = script("--warn-uninitialized", env=env, TOOLKIT="auto", FORMAT="compiler")
    assert (done.list.splitlines()[-1], "CMake Warning" in done.err) == (toolkit("12.9"), False)
    for path, fault in zip(bad, faults.values(), strict=True):
        done.says(f"skipped {path}, which {fault}")


@pytest.mark.parametrize(
    ("variable", "place"),
    [
        ("CUDA_HOME", ""),
        ("CUDA_PATH_V12_4", ""),
        ("CONDA_PREFIX", ""),
        ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu12"),
        ("HOME", "cuda-12.4"),
    ],
)
def test_where_toolkits_are_sought(tmp_path, variable, place):
    prefix = tmp_path / "a [b] c"
    (prefix / place).parent.mkdir(parents=True, exist_ok=True)
    (prefix / place).symlink_to(folder_of("12.4").parent)
    done = script(env=alone(**{variable: prefix}), TOOLKIT="12.4", FORMAT="compiler")
    assert done.list == str(prefix / place / "bin" / "nvcc")


def test_auto_succeeds_whenever_one_toolkit_would():
    compilers = sorted(toolkits().values())
    if len(compilers) < 4:
        pytest.skip("needs several toolkits")
    chance, rescued = random.Random(11), 0
    for _ in range(40):
        some = chance.sample(compilers, chance.randint(2, 4))
        gpus = chance.sample(["5.2", "6.1", "7.0", "7.5", "8.9", "9.0", "10.3", "12.0"], 2)
        gpus = gpus[: chance.randint(1, 2)]
        cuda = chance.choice(["12.0", "12.4", "12.8", "12.9", "13.0", "13.5"])
        env = alone(*(Path(each).parent for each in some))
        settings = chance.choice([{}, {}, {"EMBED_PTX": "OFF"}, {"LIST": "all-major"}])
        if chance.random() < 0.5:
            settings |= {"GPUS": ";".join(gpus), "DRIVER": cuda}
        else:
            env = driver(*gpus, cuda=cuda, version=TABLE["toolkits"][cuda]["driver"] + ".99") | {
                name: env[name] for name in ("PATH", "CUDACXX", "CUDA_PATH")
            }
        if script(env=env, TOOLKIT="auto", **settings).code != 0:
            for each in some:
                assert script(env=env, CMAKE_CUDA_COMPILER=each, **settings).code != 0, (each, env)
        elif rescued < 3:
            rescued += script(env=env, **settings).code != 0
    assert rescued == 3


@pytest.mark.parametrize(("version", "needs"), [("12.6", "micromamba"), ("13.1", "pip")])
def test_the_install_command_gives_a_toolkit_that_builds(tmp_path, version, needs):
    tool(needs)
    hello, env = example("hello", tmp_path), alone(HOME=tmp_path)
    done = hello.configure(env=env, TOOLKIT=version)
    if done.code == 0:
        pytest.skip(f"CUDA {version} is installed for everyone")
    fix = done.refused("no-toolkit").err.split("which needs no root:\n")[1]
    command, _, flags = fix.replace("$HOME", str(tmp_path)).splitlines()[:3]
    installed = run("sh", "-c", command)
    assert installed.code == 0, str(installed)
    hello.configure(*shlex.split(flags), env=env).quiet().says(f"Toolkit {version}")
    hello.build(env=env)


def test_a_healthy_configure_loads_none_of_this(project):
    project.write(INCLUDE, PROJECT, "find_package(CUDAToolkit)")
    project.configure(env=alone(folder_of("12.9"))).quiet()
    assert "entry/Enabling" in project.loaded()
    assert not re.search("Search|Install|HandOver|SetupFaults|Remarks", project.loaded())


def test_an_old_cmake_is_told_how_to_get_a_new_one(project):
    old = project.file("old.cmake", "set(CMAKE_VERSION 3.16.3)", INCLUDE)
    assert run(CMAKE, "-P", old).says("3.16.3", "pip install --user --upgrade cmake").code != 0


def test_the_projects_names_do_no_harm(project, gcc_14):
    sources = "".join(path.read_text() for path in (ROOT / "cmake").rglob("*.cmake"))
    words = sorted(set(re.findall(r"\b[a-z][a-z_]*\b", sources)))
    project.write(*(f'set({name} 1 CACHE STRING "")' for name in words), INCLUDE, PROJECT)
    env = alone(gcc_14, folder_of("13.2"), folder_of("12.4"), gpu="6.1")
    done = project.configure("--warn-uninitialized", env=env, TOOLKIT="11")
    done.refused("no-toolkit", "use the installed CUDA 12.4")
    assert "uninitialized variable" not in done.said
    done = project.configure("--warn-uninitialized", *pasted(done), env=env)
    assert (done.code, "uninitialized variable" in done.says("Toolkit 12.4").said) == (0, False)


def test_a_findcuda_project_is_told_of_a_host_compiler_that_nvcc_rejects(project):
    host = project.file("gcc", "#!/bin/sh", 'exec gcc -U__GNUC__ -D__GNUC__=99 -w "$@"')
    host.chmod(0o755)
    lines = [INCLUDE, "project(app CXX)", "find_package(CUDA REQUIRED)"]
    project.write(*lines, "cuda_add_executable(app main.cu OPTIONS -arch=sm_86 ${MORE})")
    done = project.configure(GPUS="8.6", CUDA_HOST_COMPILER=host)
    done.warned("host-compiler", "GCC 99", "unsupported GNU version")
    assert run(CMAKE, "--build", project.binary).says("unsupported GNU version").code != 0
    project.configure("-DMORE=-allow-unsupported-compiler").quiet()
    project.configure("-DMORE=", re.search(r"-DCUDA_HOST_COMPILER=\S+", done.err)[0]).quiet()
    project.build()
