"""The shipped probe, built and run by the module, against the fake driver."""

import json
import shutil

import pytest
from harness import FAKE, ROOT, driver, need_no_real_driver, report, run, script, tool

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


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_probe_is_plain_cxx98(tmp_path, compiler):
    strict = ["-std=c++98", "-nostdinc++", "-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
    source = ROOT / "detect" / "probe" / "probe.cpp"
    run(tool(compiler), *strict, source, "-o", tmp_path / "probe", "-ldl").quiet()
    machine = json.loads(run(tmp_path / "probe", env=driver("9.0 H100", cuda="13.0")).out)
    assert machine["gpus"] == [{"name": "H100", "capability": "9.0"}]
    assert (machine["schema"], machine["driver"]["cuda"]) == (1, "13.0")
