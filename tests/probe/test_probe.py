"""The probe's own output, which the module and the tool both act on."""

import json
import os
import shutil

import pytest
from harness import BUILD, FAKE, driver, need_no_real_driver, run, script
from tool.support import cuda_arch, refused


def probe(env):
    printed = run(BUILD / "tests" / "probe", env=env).quiet().out.strip()
    # The module knows the answer from a driver's noise by these two ends.
    assert printed.startswith('{"schema": 1, "status": ')
    assert printed.endswith("]}")
    return json.loads(printed)


@pytest.mark.parametrize(
    ("error", "cause"), [(802, "fabric"), (803, None), (804, "compat-unsupported"), (999, None)]
)
def test_a_cuda_error_with_a_fix_of_its_own_has_a_cause(error, cause):
    machine = probe(driver("9.0", CUDA_VISIBLE_DEVICES=0, FAKE_CUDA_STATUS=error))
    assert (machine["status"], machine.get("cause")) == ("broken", cause)
    assert f"error {error}" in machine["problem"]


def test_804_after_a_driver_update_is_not_blamed_on_cuda_compat():
    machine = probe(driver("8.6", FAKE_CUDA_STATUS=804, FAKE_NVML_STATUS=18))
    assert (machine["status"], machine.get("cause")) == ("broken", None)
    assert "different versions" in machine["problem"]


def test_a_working_machine_has_no_cause():
    assert list(probe(driver("9.0"))) == ["schema", "status", "driver", "gpus"]


@pytest.mark.parametrize(
    ("error", "status", "cause", "text"),
    [
        (9, "no-driver", "not-loaded", "not loaded"),
        (4, "broken", "no-permission", "no permission"),
        (17, "no-device", "blocked", "operating system"),
    ],
)
@pytest.mark.parametrize("cuda_error", [100, 304, 999])
@pytest.mark.parametrize("mask", [{}, {"CUDA_VISIBLE_DEVICES": 0}])
def test_nvml_says_why_cuda_has_no_gpu(error, status, cause, text, cuda_error, mask):
    machine = probe(driver("8.6", FAKE_NVML_STATUS=error, FAKE_CUDA_STATUS=cuda_error, **mask))
    assert (machine["status"], machine.get("cause")) == (status, cause)
    assert list(machine) == ["schema", "status", "problem", "cause", "driver", "gpus"]
    assert text in machine["problem"]


@pytest.mark.parametrize(
    ("error", "cause"), [(9, "not-loaded"), (4, "no-permission"), (17, "blocked")]
)
def test_nvml_says_why_without_the_cuda_library(error, cause):
    need_no_real_driver()
    assert probe(driver(libraries=["nvml"], FAKE_NVML_STATUS=error)).get("cause") == cause


@pytest.mark.parametrize("error", [4, 9, 17])
def test_what_cuda_knows_comes_before_nvmls_reason(error):
    env = driver("8.6", FAKE_NVML_STATUS=error)
    assert probe(env)["status"] == "ok"
    assert probe(env | {"FAKE_CUDA_STATUS": "804"})["cause"] == "compat-unsupported"


def test_a_job_that_was_given_no_gpu_is_not_a_broken_driver():
    machine = probe(driver("8.0", "8.0", FAKE_DENIED=2, CUDA_VISIBLE_DEVICES="NoDevFiles"))
    assert (machine["status"], machine.get("cause")) == ("no-device", "no-permission")


def test_a_denied_gpu_is_not_blamed_while_another_is_allowed(tmp_path):
    env = driver("7.0 Theirs", "8.0 Mine", FAKE_DENIED=1, FAKE_LOG=tmp_path / "calls")
    mine = [{"name": "Mine", "capability": "8.0"}]
    assert probe(env)["gpus"] == mine
    assert "cuInit" in (tmp_path / "calls").read_text()
    machine = probe(env | {"CUDA_VISIBLE_DEVICES": ""})
    assert (machine["status"], machine.get("cause"), machine.get("hidden")) == (
        "hidden",
        None,
        mine,
    )


def library_in(folder):
    folder.mkdir(parents=True)
    return shutil.copy(FAKE / "cuda" / "libcuda.so.1", folder)


def mismatched(folder):
    return driver("9.0", libraries=[folder, "nvml"], FAKE_CUDA_STATUS=803)


@pytest.mark.parametrize(
    "name", ["cuda/compat", "compat/lib.real", "cuda-compat-12-8/lib", "cuda_compat"]
)
def test_803_from_a_compat_folder(tmp_path, name):
    library_in(tmp_path / name)
    machine = probe(mismatched(tmp_path / name))
    assert (machine["status"], machine.get("cause")) == ("broken", "compat-library")
    assert "error 803" in machine["problem"]
    assert f" {tmp_path / name} " in machine["problem"]
    assert probe(driver("9.0", libraries=[tmp_path / name, "nvml"]))["status"] == "ok"


@pytest.mark.parametrize(("link", "real"), [("lib", "compat"), ("compat", "lib")])
def test_a_link_into_or_out_of_a_compat_folder(tmp_path, link, real):
    (tmp_path / link).mkdir()
    (tmp_path / link / "libcuda.so.1").symlink_to(library_in(tmp_path / real))
    machine = probe(mismatched(tmp_path / link))
    assert machine.get("cause") == "compat-library"
    assert f" {tmp_path / link} " in machine["problem"]


@pytest.mark.parametrize("name", ["incompat", "compatible"])
def test_other_folders_are_not_compat_folders(tmp_path, name):
    library_in(tmp_path / name)
    machine = probe(mismatched(tmp_path / name) | {"CUDA_VISIBLE_DEVICES": "0"})
    assert (machine["status"], machine.get("cause")) == ("broken", None)


@pytest.mark.parametrize(
    ("fault", "problem", "fix"),
    [
        ({"FAKE_NVML_STATUS": 9}, "not loaded", "sudo modprobe nvidia"),
        ({"FAKE_NVML_STATUS": 4}, "no permission", "ls -l /dev/nvidia*"),
        ({"FAKE_NVML_STATUS": 17}, "operating system", "--gpus"),
        ({"FAKE_CUDA_STATUS": 802}, "error 802", "systemctl start nvidia-fabricmanager"),
        ({"FAKE_CUDA_STATUS": 803}, "error 803", "LD_LIBRARY_PATH"),
        ({"FAKE_CUDA_STATUS": 804}, "error 804", "LD_LIBRARY_PATH"),
    ],
)
def test_the_tool_gives_the_problem_and_its_fix(tmp_path, fault, problem, fix):
    library = library_in(tmp_path / "compat")
    env = driver(libraries=[tmp_path / "compat", "nvml"], **fault)
    assert "No GPU" not in cuda_arch("detect", env=env).quiet().says(problem, "To fix: ", fix).out
    refused(cuda_arch("check", library, env=env), problem, fix, "--gpu 8.6")
    assert json.loads(cuda_arch("detect", "--json", env=env).out) == probe(env)


@pytest.mark.parametrize("fault", [{}, {"FAKE_NVML_STATUS": 9}, {"CUDA_VISIBLE_DEVICES": 0}])
def test_a_linux_driver_under_wsl_is_named_with_its_fix(tmp_path, fault):
    own = shutil.copytree(FAKE / "nvml", tmp_path / "wsl" / "lib")
    shutil.copy(FAKE / "cuda" / "libcuda.so.1", tmp_path / "libcuda.so.535.183.01")
    (tmp_path / "libcuda.so.1").symlink_to("libcuda.so.535.183.01")
    env = driver("8.9", libraries=[tmp_path, own], FAKE_CUDA_STATUS=100, **fault)
    assert (probe(env)["status"], probe(env)["cause"]) == ("broken", "wsl-shadowed")
    fix = "export LD_LIBRARY_PATH=/usr/lib/wsl/lib"
    assert "modprobe" not in cuda_arch("detect", env=env).says(fix).out
    script(TOOLKIT="12.4", POLICY="native", env=env).refused("driver-broken", "WSL2's", fix)

    elsewhere = driver("8.9", libraries=[tmp_path, "nvml"], FAKE_CUDA_STATUS=100, **fault)
    assert probe(elsewhere | {"WSL_DISTRO_NAME": "Debian"})["cause"] == "wsl-shadowed"
    if "WSL_DISTRO_NAME" not in os.environ:
        assert probe(elsewhere).get("cause") != "wsl-shadowed"
