"""Product names and machine files in CUDA_ARCH_GPUS."""

import json
import shutil

import pytest
from harness import APP, CMAKE, INCLUDE, PROJECT, ROOT, SHOW, driver, images, report, run, script

NAMES = json.loads((ROOT / "cmake" / "CudaArchSelect" / "names.json").read_text())["names"]


def machine(*capabilities, name="Tesla", **driver_facts):
    gpus = [{"name": name, "capability": capability} for capability in capabilities]
    return json.dumps(
        {"schema": 1, "driver": driver_facts, "gpus": gpus}, indent=1, ensure_ascii=False
    )


def ask(folder, content, **settings):
    path = folder / "node.json"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return script(**{"TOOLKIT": "12.4", "GPUS": path} | settings)


def test_every_unambiguous_name_resolves_to_its_own_capability():
    single = {name: values[0] for name, values in NAMES.items() if len(values) == 1}
    gpus = report(TOOLKIT="13.5", LIST="OFF", CHECK="warn", GPUS=";".join(single))["gpus"]
    assert {gpu["name"]: gpu["capability"] for gpu in gpus} == single


def test_the_name_table_is_read_only_for_a_name(tmp_path):
    shutil.copytree(ROOT / "cmake", tmp_path / "cmake", ignore=shutil.ignore_patterns("names.json"))
    (tmp_path / "node.json").write_text(machine("7.5"))
    flags = ["-DCUDA_ARCH_TOOLKIT=12.4", "-DCUDA_ARCH_GPUS=8.6 sm_80,node.json"]
    done = run(CMAKE, *flags, "-P", "cmake/CudaArchSelect.cmake", cwd=tmp_path)
    assert done.list == "75-real;80-real;86"


def test_one_command_makes_a_file_that_serves_elsewhere(tmp_path):
    made = script(FORMAT="machine", env=driver("8.0 A100", "9.0", cuda="12.2", version="535.54.03"))
    done = ask(tmp_path, made.quiet().out, GPUS=f"T4,{tmp_path}/node.json;8.6")
    assert done.says("A100", "535.54.03", "node.json").list == "75-real;80-real;86-real;90"
    assert script(FORMAT="machine").refused("no-gpu", "sees no GPU").out == ""


def test_the_report_serves_as_a_machine_file(tmp_path):
    made = script(TOOLKIT="12.4", GPUS="8.6", DRIVER="12.2", FORMAT="json").list
    ask(tmp_path, made, TOOLKIT="13.0").refused("driver-too-old", "12.2")


def test_each_file_is_judged_against_its_own_driver(tmp_path):
    (tmp_path / "new, too.json").write_text(machine("9.0", cuda="13.0"))
    (tmp_path / "old.json").write_text(machine("8.0", version="535.54.03"))
    both = {"cwd": tmp_path, "GPUS": "new, too.json;old.json", "DRIVER": "13.0"}
    done = script(TOOLKIT="13.0", **both).refused("driver-too-old", "old.json", "install CUDA 12.2")
    assert "too.json" not in done.said
    assert script(TOOLKIT="12.2", **both).list == "80-real;90"
    ask(tmp_path, machine("8.0"), DRIVER="11.8").refused("driver-too-old")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_files_as_people_save_them(tmp_path, encoding):
    name = 'é "x"; [🙂' if "8" in encoding else '"x"; [C:\\y'
    text = (
        "srun: job 7 queued ─ é • 🙂;\n\n"
        + machine("8.6", name=name, cuda="12.4")
        + "\nPS C:\\> \n"
    )
    done = ask(tmp_path, text.replace("\n", "\r\n").encode(encoding), FORMAT="json")
    gpu = json.loads(done.list)["gpus"][0]
    assert (gpu["name"], gpu["capability"], gpu["driver"]["cuda"]) == (name, "8.6", "12.4")


def test_several_nodes_in_one_file(tmp_path):
    assert ask(tmp_path, machine("7.5") + "\n" + machine("9.0")).list == "75-real;90"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("name,capability\nT4,7.5\n", "no JSON"),
        (machine("8.6")[:-10], "cut short"),
        (machine("8.6") + "\n" + machine("9.0")[:-30], "cut short"),
        (machine("8.6").replace(",", "", 1), "broken"),
        (machine("8.6").replace('"schema": 1', '"schema": 2'), "newer"),
        ('{"schema": "one", "gpus": []}', "schema"),
        ('{"schema": 1, "gpus": "8.6"}', "array"),
        ('{"schema": 1, "gpus": ["8.6"]}', "capability"),
        ('{"schema": 1, "driver": "12.4", "gpus": []}', "driver"),
        (machine("eight"), "eight"),
        (machine("8.6", cuda="550.54"), "550.54"),
        (machine("8.6", version="new"), "new"),
        (machine(*["8.6"] * 257), "256"),
        ('{"gpus":' * 5000 + "}" * 5000, "900"),
        (" " * ((4 << 20) + 1), "4 MiB"),
        (f"{machine('8.6')}\n{chr(0) * 40}".encode("utf-16"), "NUL bytes"),
        (machine("8.6").encode("utf-16") + machine("9.0").encode() * 2, "mixes encodings"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_a_broken_file_is_refused_with_the_cause(tmp_path, content, cause):
    ask(tmp_path, content).refused("bad-input", "node.json", cause)


def test_files_that_are_missing_or_list_nothing(tmp_path):
    script(TOOLKIT="12.4", GPUS="nowhere.json").refused("bad-input", "nowhere.json", "no such file")
    script(TOOLKIT="12.4", GPUS=tmp_path).refused("bad-input", "folder")
    ask(tmp_path, machine()).refused("no-gpu", "node.json")


def test_editing_a_file_configures_again(project, tmp_path):
    path = tmp_path / "node.json"
    path.write_text(machine("8.6"))
    project.write(INCLUDE, PROJECT, SHOW, APP)
    assert project.configure(cwd=tmp_path, GPUS="node.json").quiet().list == "86"
    project.build()
    path.write_text(machine("9.0"))
    project.build()
    assert images(project.output("app")) == {"90-real", "90-virtual"}
