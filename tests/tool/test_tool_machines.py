"""How cuda-arch learns of GPUs: detection, names, machine files and pasted output."""

import json
import re

import pytest
from harness import BUILD, ROOT, driver, run, script
from tool.support import cuda_arch, program, ptx, refused

SAMPLES = ROOT / "tests" / "tool" / "samples"
PASTES = [*map(json.loads, (ROOT / "tests/cases/pastes.jsonl").read_text().splitlines())]
EXPECTED = {
    "table-352.txt": [("3.7", "7.5", "352.99"), ("3.0", "7.5", "352.99")],
    "table-550-wsl.txt": [("8.9", "12.4", "552.22")],
    "table-610-mig.txt": [("9.0", "13.3", "610.43.02")],
    "table-jetson.txt": [("8.7", "12.6", "540.4.0")],
    "table-windows.txt": [("6.1", "13.0", "581.57")],
    "list.txt": [("8.0", None, None), ("7.5", None, None)],
    "query.txt": [("8.9", "12.2", "535.104.05")],
    "query.csv": [("8.6", "12.4", "550.54.14"), ("12.1", "12.4", "550.54.14")],
    "noheader.csv": [("7.0", "12.0", "525.60.13"), ("7.5", "12.0", "525.60.13")],
    "device-query.txt": [("3.5", "11.4", None), ("6.1", "11.4", None)],
    "machine.json": [("8.6", "12.4", "550.54.14"), ("7.5", "12.4", "550.54.14")],
}


def sample(name):
    return (SAMPLES / name).read_text()


@pytest.fixture
def check(tmp_path):
    """Checks code that any GPU loads, with a machine's text if one is given."""
    (tmp_path / "k.ptx").write_bytes(ptx(10).replace(b"8.0", b"1.0"))

    def call(*arguments, text=None, env=None):
        if text is not None:
            (tmp_path / "m").write_bytes(text.encode() if isinstance(text, str) else text)
            arguments += ("--machine", "m")
        return cuda_arch("check", "k.ptx", "--json", *arguments, cwd=tmp_path, env=env)

    return call


def gpus(done):
    found = json.loads(done.quiet().out)["gpus"]
    return [(gpu["capability"], gpu["driver"]["cuda"], gpu["driver"]["version"]) for gpu in found]


@pytest.mark.parametrize("name", EXPECTED)
def test_samples_as_people_send_them(name, check):
    text = sample(name)
    for variant in [
        text,
        f"It fails, sadly. Mine:\n```\n{text}```\nThanks, and have a good day",
        "".join(f"    {line}\n" for line in text.splitlines()),
        re.sub(" +", " ", text),
        text.replace(" ", "\u00a0"),
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.replace("\n", "\r\n").encode("utf-16"),
    ]:
        assert gpus(check(text=variant)) == EXPECTED[name], variant


@pytest.mark.parametrize("name", [name for name in EXPECTED if not name.endswith((".csv", "json"))])
def test_samples_quoted_or_run_into_one_line(name, check):
    quoted = "".join(f"> {line}\n" for line in sample(name).splitlines())
    assert gpus(check(text=quoted)) == EXPECTED[name]
    assert gpus(check(text=" ".join(sample(name).split()))) == EXPECTED[name]


def test_a_cut_name_is_reported_unless_the_report_has_it_in_full(check):
    table = sample("table-470-cut.txt")
    refused(check(text=table), '"NVIDIA GeForce ..." is cut short', "nvidia-smi -L")
    full = table + "GPU 0: NVIDIA GeForce RTX 3090 (UUID: GPU-0)\n"
    assert gpus(check(text=full)) == [("8.6", "11.4", "470.57.02")]
    refused(check(text=full + table.replace("|   0", "|   1")), "cut short")


@pytest.mark.parametrize("case", PASTES, ids=lambda case: case["name"])
def test_pastes(case, check):
    done = check(text=case["text"])
    if "refused" in case:
        refused(done, case["refused"])
    else:
        assert sorted(gpus(done), key=str) == sorted(map(tuple, case["gpus"]), key=str)


def test_an_ambiguous_name_is_settled_as_the_message_says(check, tmp_path):
    table = sample("table-470-cut.txt")
    refused(check(text=table), "adding an option such as --gpu")
    assert gpus(check("--gpu", "3090", text=table)) == [("8.6", "11.4", "470.57.02")]
    done = cuda_arch("detect", "--json", "--machine", tmp_path / "m", "--gpu", "8.6")
    assert gpus(check(text=done.quiet().out)) == [("8.6", "11.4", "470.57.02")]
    query = "name, compute_cap, driver_version\nNVIDIA GeForce RTX 3090, 8.6, 470.57.02\n"
    assert gpus(check(text=table + query)) == [("8.6", "11.4", "470.57.02")]
    refused(check("--gpu", "H100", text=table), "cut short")  # it is no GeForce


def test_the_module_names_the_command_that_converts_a_paste(check, tmp_path):
    paste = tmp_path / "my node.txt"
    mixed = sample("machine.json") + sample("table-610-mig.txt")
    for text, wanted in {
        sample("table-610-mig.txt"): "90",
        mixed: "75-real;86-real;90",
        sample("machine.json") + sample("list.txt"): "75-real;80-real;86",
        sample("machine.json") + sample("noheader.csv"): "70-real;75-real;86",
        sample("machine.json") + sample("query.txt"): "75-real;86-real;89",
        sample("machine.json") + "name;compute_cap\nH100;9.0": "75-real;86-real;90",
        sample("machine.json") + "device: 0, compute capability: 8.9": "75-real;86-real;89",
    }.items():
        paste.write_text(text)
        done = script(TOOLKIT="12.4", GPUS=paste).refused("bad-input")
        command = re.search(r"cuda-arch (detect .*)", done.err)[1]
        run("sh", "-c", f'"{program()}" {command}', cwd=tmp_path).quiet()
        assert script(TOOLKIT="12.4", GPUS=tmp_path / "converted.json").list == wanted
    paste.write_text(sample("machine.json").replace("8.6", "9.0") + sample("table-610-mig.txt"))
    script(TOOLKIT="12.4", GPUS=paste).refused("bad-input", "output for CUDA 13.3")
    paste.write_text(sample("machine.json") + "Tesla T4, 535.54.03")
    script(TOOLKIT="12.4", GPUS=paste).refused("bad-input", "output for driver 535.54.03")
    assert ("7.5", "12.2", "535.54.03") in gpus(check(text=paste.read_text()))
    for text in (
        sample("query.csv"),
        "Tesla T4, 535.54.03",
        "Device 0: T4, compute capability 7.5",
    ):
        script(TOOLKIT="12.4", GPUS=text).refused("bad-input", "cuda-arch detect")


def test_what_detect_prints_can_be_pasted(check):
    shown = cuda_arch("detect", env=driver("6.1 GTX 1080", cuda="12.4", version="550.54.14")).out
    assert gpus(check(text=shown)) == [("6.1", "12.4", "550.54.14")]


def test_csv_without_a_header_in_any_order(check):
    assert gpus(check(text="535.54.03, 15360 MiB, Tesla T4")) == [("7.5", "12.2", "535.54.03")]


def test_each_machine_keeps_its_driver(check):
    names = ["table-550-wsl.txt", "table-610-mig.txt"]
    assert gpus(check(text="".join(map(sample, names)))) == EXPECTED[names[0]] + EXPECTED[names[1]]
    nodes = (
        "Welcome to {cluster}\n"
        '{"driver": {"cuda": null, "version": "535.54.03"}, "gpus": [{"capability": "8.0"}]}\n'
        "srun: step 2\n"
        '{"driver": null, "host": {"a": []}, "gpus": [{"capability": 9.0, "memory": 1}]}'
        '{"driver": {"version": "540.4.0"}, "gpus": [{"capability": "8.7"}]}'
    )
    assert gpus(check("--driver", "12.8", text=nodes)) == [
        ("8.0", "12.2", "535.54.03"),
        ("9.0", "12.8", None),
        ("8.7", None, "540.4.0"),  # a Jetson's number is never mapped
    ]


def test_bad_machines_are_refused_with_the_cause(check):
    good = sample("machine.json")
    for text, cause in {
        "": "no GPU found",
        "NVIDIA-SMI has failed, as it could not reach the driver": "no GPU found",
        good + good[:70]: "not valid JSON",
        good.replace('"8.6"', '"12"'): '"capability" is "12"',
        good.replace('"12.4"', '"twelve"'): '"cuda" is twelve',
        good.replace('"schema": 1', '"schema": 2'): "schema is 2",
        good + '{"problem": "it broke", "gpus": []}': "no GPU: it broke",
        sample("list.txt").replace("Tesla T4", "Tesla T5"): '"Tesla T5" is not a known GPU',
        sample("noheader.csv") + "2, GRID Y9, [N/A], 525.60.13, 1 MiB": "GRID Y9",
        sample("query.csv") + "Graphics Device, [N/A], [N/A]\n": "Graphics Device",
        good.encode("utf-16") + good.encode(): "mixes encodings",
        "GPU 0: Graphics Device (UUID: GPU-0)": "In place of --machine",
        " " * (4 << 20) + good: "limit of 4 MiB",
    }.items():
        refused(check(text=text), "m: ", cause)
    refused(check("--machine", "absent"), "absent: No such file")


def test_gpu_spellings(check):
    for text, capability in {
        "8.6": "8.6",
        "86": "8.6",
        "SM_120": "12.0",
        "nvidia geforce rtx-4090": "8.9",
        "rtx 4090": "8.9",
        "Quadro RTX 6000": "7.5",
        "jetson_orin_nano": "8.7",
        "Jetson AGX Thor": "11.0",
    }.items():
        assert gpus(check("--gpu", text)) == [(capability, None, None)], text
    assert gpus(check("--gpu", "Jetson AGX Thor", "--driver", "12.9"))[0][0] == "10.1"
    for text, cause in {
        "12": "write 12.0 or 1.2",
        "GeForce GT 730": "may be 2.1 or 3.0 or 3.5",
        "RTX 409": "not a known GPU",
        "6000": "is ambiguous",
        "GPU": "not a known GPU",
        "": "not a known GPU",
    }.items():
        refused(check("--gpu", text), cause)


def test_detection_is_the_probes(check):
    env = driver("6.1 GTX 1080", "6.1 GTX 1080", "9.0 H100", cuda="12.4", version="550.54.14")
    assert cuda_arch("detect", "--json", env=env).out == run(BUILD / "tests/probe", env=env).out
    cuda_arch("detect", env=env).quiet().says(
        "2 x GTX 1080, compute capability 6.1 (Pascal) Driver 550.54.14 (CUDA 12.4)",
        "Toolkits CUDA 8.0 to 12.9; after 12.4, build SASS",
        "Toolkits CUDA 11.8 to 12.9",
    )
    assert gpus(check(env=env)) == [("6.1", "12.4", "550.54.14"), ("9.0", "12.4", "550.54.14")]
    assert gpus(check("--gpu", "8.0", env=env)) == [("8.0", None, None)]
    refused(check(env=driver()), "no GPU to check against", "--gpu 8.6")


def test_detect_turns_pasted_output_into_a_machine_file(check):
    done = cuda_arch("detect", "--json", "--machine", SAMPLES / "table-352.txt")
    assert gpus(check(text=done.quiet().out)) == EXPECTED["table-352.txt"]


def test_a_driver_that_misbehaves(check):
    for fault, status in {"crash": "broken", "exit": "broken", "noise": "ok"}.items():
        done = cuda_arch("detect", "--json", env=driver("9.0", FAKE_FAULT=fault))
        assert json.loads(done.quiet().out)["status"] == status
    refused(check(env=driver("9.0", FAKE_FAULT="crash")), "the driver crashed")


def test_a_driver_that_hangs(check):
    refused(check(env=driver("9.0", FAKE_FAULT="hang")), "did not answer in 20 seconds")
