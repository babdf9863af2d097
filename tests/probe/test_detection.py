"""The shipped probe, built and run by the module, against the fake driver."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import (
    FAKE,
    INCLUDE,
    PROJECT,
    ROOT,
    SHOW,
    Project,
    driver,
    need_no_real_driver,
    report,
    run,
    script,
    tool,
    toolkit,
)

ODD_NAME = 'A "GPU"; [x ${HOME} @y@ \\ %3B | é'


def detect(env, **settings):
    return script(env=env, **({"TOOLKIT": "12.9"} | settings))


def test_one_gpu_takes_the_fast_path(tmp_path):
    log = tmp_path / "calls"
    env = driver("8.6 GeForce RTX 3090", cuda="12.9", version="575.51.03", FAKE_LOG=log)
    assert detect(env).says("GeForce RTX 3090", "575.51.03, for CUDA 12.9", "native").list == "86"
    assert log.read_text().split() == ["nvmlInit"]


def test_mixed_gpus():
    assert detect(driver("8.9", "7.5", "8.9")).says("2 x Fake GPU").list == "75-real;89"


def test_64_gpus():
    env = driver(*["9.0"] * 63, "8.0")
    assert detect(env).says("63 x").list == "80-real;90"
    assert len(report(env=env, TOOLKIT="12.9")["gpus"]) == 64


def test_a_name_stays_text():
    env = driver(f"8.6 {ODD_NAME}", "7.5 ]\x1b[31m")
    assert detect(env).says(ODD_NAME, "]?[31m").list == "75-real;86"
    assert report(env=env, TOOLKIT="12.9")["gpus"][0]["name"] == ODD_NAME
    detect(driver(f"3.0 {ODD_NAME}")).refused("gpu-too-old", ODD_NAME)


def test_a_name_that_is_not_utf8():
    assert report(env=driver("8.6 a\udcffb"), TOOLKIT="12.9")["gpus"][0]["name"] == "a?b"


@pytest.mark.parametrize("fault", [{"FAKE_NVML_STATUS": 9}, {"FAKE_HANDLE_STATUS": 4}])
def test_the_driver_api_serves_when_nvml_fails(fault):
    assert detect(driver("8.7", **fault)).list == "87"


def test_the_driver_api_serves_without_nvml():
    need_no_real_driver()
    assert detect(driver("5.3", cuda="12.2", libraries=["cuda"])).says("CUDA 12.2").list == "53"


def test_no_driver():
    need_no_real_driver()
    assert detect({}).says("portable", "no NVIDIA driver").list.endswith(";120")
    detect({}, POLICY="native").refused("no-gpu", "no NVIDIA driver", "-DCUDA_ARCH_GPUS=")


def test_no_device():
    assert detect(driver()).says("portable", "the driver sees no GPU").reasons == []
    detect(driver(), POLICY="native").refused("no-gpu", "sees no GPU", "620.10.01")


def test_the_stub_is_named():
    env = driver("8.6", FAKE_CUDA_STATUS=34)
    library = str(FAKE / "cuda" / "libcuda.so.1")
    assert detect(env).says("portable", "stub", library).reasons == []
    detect(env, POLICY="native").refused("no-gpu", "stub", library, "LD_LIBRARY_PATH")


def test_hidden_gpus_do_not_count_and_are_named():
    gpus = ["6.1 Old", "8.6 New", "8.6 Twin"]
    done = detect(driver(*gpus, CUDA_VISIBLE_DEVICES="2"))
    assert done.says("GPU Twin", "Hidden Old", "Hidden New").list == "86"


@pytest.mark.parametrize("mask", ["", "-1", "1,0"])
def test_all_gpus_hidden(mask):
    env = driver("8.6 Shy", CUDA_VISIBLE_DEVICES=mask)
    assert detect(env).says("portable", "Hidden Shy").reasons == []
    detect(env, POLICY="native").refused("no-gpu", "Hidden Shy", "unset CUDA_VISIBLE_DEVICES")


@pytest.mark.parametrize(
    ("fault", "text"),
    [
        ({"FAKE_CUDA_STATUS": 802, "FAKE_FABRIC_STATE": 2}, "nvidia-fabricmanager"),
        ({"FAKE_CUDA_STATUS": 803, "FAKE_NVML_STATUS": 18}, "error 803"),
        ({"FAKE_CUDA_STATUS": 804, "CUDA_VISIBLE_DEVICES": 0}, "cuda-compat"),
        ({"FAKE_CUDA_STATUS": 100, "FAKE_NVML_STATUS": 18}, "version mismatch"),
        ({"FAKE_GPUS": "0.0 Nonsense"}, "error 999"),
        ({"FAKE_FAULT": "crash"}, "died"),
        ({"FAKE_FAULT": "exit"}, "garbled"),
        ({"FAKE_FAULT": "noise"}, "driver says"),
        ({"FAKE_FAULT": "late-noise"}, "garbled"),
    ],
)
def test_a_broken_driver_gives_no_architecture(fault, text):
    env = driver("8.6", **fault)
    assert detect(env).warned("driver-broken", text).list.startswith("50-real;")
    detect(env, POLICY="native").refused("driver-broken", text)


@pytest.mark.parametrize(
    ("fault", "reason", "headline", "fix"),
    [
        ({"FAKE_NVML_STATUS": 9}, "no-gpu", "driver is not loaded", "modprobe nvidia"),
        ({"FAKE_NVML_STATUS": 17}, "no-gpu", "Access to the GPU is blocked", "--gpus all"),
        ({"FAKE_NVML_STATUS": 4}, "driver-broken", "may not use the GPU", "join the group"),
        ({"FAKE_DENIED": 1}, "no-gpu", "may not use the GPU", "ask for a GPU"),
        ({"FAKE_CUDA_STATUS": 802}, "driver-broken", "not ready", "start nvidia-fabricmanager"),
        ({"FAKE_CUDA_STATUS": 803}, "driver-broken", "cuda-compat library is in", "ld.so.conf.d"),
        ({"FAKE_CUDA_STATUS": 804}, "driver-broken", "cuda-compat library is in", "ld.so.conf.d"),
    ],
)
@pytest.mark.parametrize("settings", [{"POLICY": "native"}, {"FORMAT": "machine"}])
def test_each_cause_has_its_headline_and_fix(tmp_path, fault, reason, headline, fix, settings):
    compat = shutil.copytree(FAKE / "cuda", tmp_path / "compat")
    env = driver("8.6", libraries=[compat, "nvml"], CUDA_VISIBLE_DEVICES=0, FAKE_CUDA_STATUS=100)
    done = detect(env | {name: str(value) for name, value in fault.items()}, **settings)
    done.refused(reason, headline, fix)
    for wrong in ("does not work", "there is none", "GPU none", "reinstall", "unset CUDA"):
        assert wrong not in done.said


def test_a_hanging_driver_is_stopped():
    env = driver("8.6", FAKE_FAULT="hang")
    detect(env, POLICY="native").refused("driver-broken", "within 20 seconds")


def test_a_library_of_another_release_is_put_to_the_test(tmp_path):
    shutil.copy(FAKE / "cuda" / "libcuda.so.1", tmp_path / "libcuda.so.590.44.01")
    (tmp_path / "libcuda.so.1").symlink_to("libcuda.so.590.44.01")
    env = driver("8.6", libraries=[tmp_path, "nvml"], version="580.65.06")
    assert detect(env).list == "86"
    broken = env | {"FAKE_CUDA_STATUS": "804"}
    detect(broken, POLICY="native").refused("driver-broken", "804", "libcuda.so.590.44.01")


def test_a_library_that_does_not_load(tmp_path):
    (tmp_path / "libcuda.so.1").write_text("not a library")
    detect(driver("8.6", libraries=[tmp_path, "nvml"])).warned("driver-broken", str(tmp_path))


def test_a_detected_gpu_is_skipped_only_while_another_remains():
    assert detect(driver("3.5 K40", "8.6")).warned("gpu-too-old", "K40").list == "86"
    assert detect(driver("6.1", "8.6"), MINIMUM="70").warned("below-minimum").list == "86"
    detect(driver("3.5", cuda="11.4")).refused("gpu-too-old", "11.8", "POLICY=portable")


def test_a_detected_gpu_only_warns_when_the_user_asked_for_something_else():
    env = driver("9.0", cuda="11.8")
    detect(env).refused("driver-too-old", "nvidia-smi", "install CUDA 11.8")
    detect(env, POLICY="portable").warned("driver-too-old")
    detect(driver("9.0"), LIST="80-real").warned("not-covered")
    detect(driver("9.0"), LIST="80-real", POLICY="native").refused("not-covered")


def test_the_older_of_a_declared_and_a_detected_driver_counts():
    detect(driver("8.6"), DRIVER="11.8").refused("driver-too-old")
    detect(driver("8.6", cuda="11.8"), DRIVER="12.9").refused("driver-too-old")


@pytest.mark.parametrize(
    ("env", "settings"),
    [({}, {"GPUS": "7.5"}), ({"CIBUILDWHEEL": 1}, {}), ({}, {"CMAKE_SYSTEM_PROCESSOR": "ppc64le"})],
)
def test_declared_package_and_cross_builds_do_not_detect(tmp_path, env, settings):
    done = detect(driver("8.6", FAKE_LOG=tmp_path / "calls", **env), **settings)
    assert done.list == "75" if "GPUS" in settings else done.list.endswith(";100-real;120")
    assert not (tmp_path / "calls").exists()


def test_a_script_leaves_nothing_behind(tmp_path):
    assert detect(driver("8.6", TMPDIR=tmp_path), cwd=tmp_path).list == "86"
    assert list(tmp_path.iterdir()) == []


def test_without_a_compiler_for_the_probe(tmp_path):
    env = driver("8.6", PATH=tmp_path, CXX="")
    detect(env).warned("no-toolkit", "could not be built", "portable")


def asking_project(folder):
    """A project that runs the probe, and is quick since it enables no language."""
    ask = 'cuda_arch_format(list cmake)\nmessage(STATUS "LIST=${list}")'
    return Project(folder).write("project(app NONE)", INCLUDE, ask)


def noexec_compiler(folder, pattern):
    """A compiler whose programs cannot be run where their path matches, as under noexec."""
    path = folder / "compiler"
    path.write_text(
        f'#!/bin/sh\n{tool("c++")} "$@" || exit\n'
        f'for word; do case "$word" in {pattern}.exe) chmod -x "$word";; esac; done\n'
    )
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("size", [0, 20, 5000])
def test_a_damaged_probe_is_built_again(tmp_path, size):
    project = asking_project(tmp_path)
    assert project.configure(env=driver("8.6")).list == "86"
    probe = project.output("probe-*")
    probe.write_bytes(probe.read_bytes()[:size])
    assert project.configure(env=driver("8.9")).quiet().list == "89"
    assert json.loads(run(probe, env=driver("8.9")).out)["status"] == "ok"


def test_a_damaged_memory_of_the_gpus_is_ignored(tmp_path):
    project = asking_project(tmp_path)
    project.configure(env=driver("8.6")).quiet()
    project.output("last-seen.json").write_text('{"schema": 1, "sta')
    project.configure(env=driver()).quiet().says("portable")


def test_the_probe_leaves_a_noexec_folder(tmp_path):
    env = driver("8.6", CXX=noexec_compiler(tmp_path, "*/CMakeFiles/*"))
    assert asking_project(tmp_path).configure(env=env).quiet().list == "86"


def test_the_probe_leaves_a_folder_that_takes_no_files(tmp_path):
    assert detect(driver("8.6", TMPDIR="/proc"), cwd=tmp_path).list == "86"


def test_a_probe_that_runs_nowhere_is_not_a_broken_driver(tmp_path):
    env = driver("8.6", CXX=noexec_compiler(tmp_path, "*"))
    detect(env, cwd=tmp_path).warned("no-toolkit", "cannot be run", "TMPDIR")
    assert report(env=env, cwd=tmp_path, TOOLKIT="12.9")["detection"] == "no-probe"


def test_several_runs_share_one_folder(tmp_path):
    use = ROOT / "cmake" / "CudaArchSelect" / "Load.cmake"
    (tmp_path / "race.cmake").write_text(f"""cmake_minimum_required(VERSION 3.22)
        include("{use}")
        unset(CMAKE_SCRIPT_MODE_FILE)
        _cuda_arch_probe(json "")
        foreach(round RANGE 300)
          _cuda_arch_write("{tmp_path}/file" "${{round}}")
        endforeach()
        message(STATUS "${{json}}")""")
    command = [tool("cmake"), "-P", "race.cmake"]
    with ThreadPoolExecutor(6) as pool:
        for done in pool.map(lambda _: run(*command, env=driver("8.6"), cwd=tmp_path), range(6)):
            done.quiet().says('"status": "ok"')


@pytest.mark.parametrize("settings", [{}, {"LIST": "120"}, {"EMBED_PTX": "OFF"}])
def test_an_old_clang_is_not_cudas_fault(settings):
    root = toolkit("12.9").removesuffix("/bin/nvcc")
    compiler = {"CMAKE_CUDA_COMPILER": tool("clang++-19"), "CUDAToolkit_ROOT": root}
    done = script(env=driver("12.0"), **compiler, **settings)
    done.says("]: Clang 19 is too old for", "it came with Clang 20", "install a newer Clang")
    assert "install CUDA" not in done.said


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_probe_is_plain_cxx98(tmp_path, compiler):
    strict = ["-std=c++98", "-nostdinc++", "-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
    source = ROOT / "detect" / "probe" / "probe.cpp"
    run(tool(compiler), *strict, source, "-o", tmp_path / "probe", "-ldl").quiet()
    machine = json.loads(run(tmp_path / "probe", env=driver("9.0 H100", cuda="13.0")).out)
    assert machine["gpus"] == [{"name": "H100", "capability": "9.0"}]
    assert (machine["schema"], machine["driver"]["cuda"]) == (1, "13.0")


def test_a_fresh_configure_asks_the_driver_while_cmake_identifies_the_compiler(project):
    log = project.source / "calls"
    wait = "for i in $(seq 600); do test -e *.json && exit; sleep 0.1; done; exit 1"
    rules = project.file(
        "rules.cmake",  # runs just before the choice
        "get_property(in_test GLOBAL PROPERTY IN_TRY_COMPILE)",
        "if(NOT in_test)",
        f"  execute_process(COMMAND sh -c [[{wait}]] COMMAND_ERROR_IS_FATAL ANY",
        "                  WORKING_DIRECTORY ${CMAKE_BINARY_DIR}/CMakeFiles/CudaArchSelect)",
        "endif()",
    )
    project.write(INCLUDE, PROJECT, SHOW)
    hook = "-DCMAKE_USER_MAKE_RULES_OVERRIDE_CUDA="
    assert project.configure(f"{hook}{rules}", env=driver("8.6", FAKE_LOG=log)).list == "86"
    assert log.read_text().split().count("nvmlInit") == 1
    assert project.configure(hook, env=driver("9.0")).list == "90"  # that answer is not kept
