"""Detection by nvidia-smi, where no compiler can build the probe."""

import json

import pytest
from harness import CMAKE, FAKE, MODULE, driver, flags, run, tool


@pytest.fixture
def ask(tmp_path):
    """Runs the module as a script, with no compiler on PATH."""
    (tmp_path / "head").symlink_to(tool("head"))

    def script(*gpus, smi=True, fake=None, **settings):
        path = f"{FAKE / 'smi'}:{tmp_path}" if smi else tmp_path
        env = driver(*gpus, PATH=path, CXX="", **(fake or {}))
        return run(tool(CMAKE), *flags({"TOOLKIT": "12.9"} | settings), "-P", MODULE, env=env)

    return script


@pytest.mark.parametrize(("version", "cuda"), [("550.54.14", "12.4"), ("610.43.02", "13.3")])
def test_it_gives_the_gpus_and_the_driver_and_says_so(ask, version, cuda):
    done = ask("7.5 Tesla T4", '8.6 Odd, [a;b "c"', fake={"version": version, "cuda": cuda})
    done.says("nvidia-smi was asked, as the GPU probe could not be built", 'Odd, [a;b "c"')
    assert (done.says(f"{version}, for CUDA {cuda}").list, done.reasons) == ("75-real;86", [])
    assert "last seen" not in done.said


def test_its_gpus_are_judged(ask):
    ask("6.1 GeForce GTX 1060", TOOLKIT="13.0").refused("gpu-too-old", "GTX 1060")
    ask("8.6", fake={"version": "520.61", "cuda": "11.8"}).refused("driver-too-old")


def test_its_machine_file_can_be_read_back(ask, tmp_path):
    made = ask("8.9 NVIDIA L4", FORMAT="machine").says("nvidia-smi was asked")
    assert json.loads(made.out)["driver"] == {"cuda": "13.5", "version": "620.10.01"}
    (tmp_path / "node.json").write_text(made.out)
    assert ask(smi=False, GPUS=tmp_path / "node.json").list == "89"


def test_without_a_capability_the_name_has_to_do(ask):
    old = {"version": "470.256.02", "cuda": "11.4"}
    assert ask("3.7 Tesla K80", fake=old, TOOLKIT="11.4").list == "37"
    assert ask("0.0 NVIDIA L4").list == "89"  # [N/A]
    assert ask("3.7 [Unknown Error], Tesla K80", fake=old, TOOLKIT="11.4").list == "37"
    done = ask("3.7 Tesla K80", "8.6 Prototype", fake=old, TOOLKIT="11.4")
    done.warned("no-toolkit", "gave no compute capability in: 470.256.02, Prototype")


def test_a_mask_counts_only_if_it_hides_all(ask):
    done = ask("7.5", "8.6", fake={"CUDA_VISIBLE_DEVICES": "1"})
    assert done.says("ignores CUDA_VISIBLE_DEVICES").list == "75-real;86"
    done = ask("7.5", fake={"CUDA_VISIBLE_DEVICES": ""}, POLICY="native")
    done.refused("no-gpu", "Hidden Fake GPU", "unset CUDA_VISIBLE_DEVICES")


@pytest.mark.parametrize(
    ("fake", "status"),
    [
        ({"FAKE_GPUS": ""}, "no-device"),
        ({"FAKE_NVML_STATUS": 9}, "no-driver"),
        ({"FAKE_NVML_STATUS": 18}, "broken"),
        ({"FAKE_NVML_STATUS": 255}, "no-probe"),
        ({"FAKE_FAULT": "crash"}, "no-probe"),
        ({"FAKE_FAULT": "exit"}, "no-probe"),
        ({"FAKE_FAULT": "noise"}, "no-probe"),
    ],
)
def test_its_failures_give_no_gpu(ask, fake, status):
    done = ask("8.6", fake=fake, FORMAT="json").says("nvidia-smi")
    assert (json.loads(done.list)["detection"], json.loads(done.list)["gpus"]) == (status, [])


@pytest.mark.parametrize(("code", "fix"), [(4, "join the group"), (17, "docker run --gpus all")])
def test_a_withheld_gpu_is_not_blamed_on_the_compiler(ask, code, fix):
    done = ask("8.6", fake={"FAKE_NVML_STATUS": code}, POLICY="native").says(fix)
    assert "install a C++ compiler" not in done.said


def test_without_it_the_advice_is_a_compiler(ask):
    ask("8.6", smi=False).warned("no-toolkit", "install a C++ compiler")
