"""Names, drivers and machine files mean the same to the module and the tool.

TEST_SEED picks other generated inputs, and TEST_SCALE=10 asks for ten times as many.
"""

import json
import os
import random
import re
import struct

import pytest
from harness import BUILD, CMAKE, ROOT, TABLE, run, script
from tool.support import cuda_arch, ptx

CASES = ROOT / "tests" / "cases"
NAMES = json.loads((ROOT / "cmake" / "CudaArchSelect" / "names.json").read_text())["names"]
SCALE = int(os.environ.get("TEST_SCALE", "1"))
READERS = pytest.mark.parametrize("reader", ["module", "tool"])

BEFORE = ["", "", "NVIDIA ", "2x ", "8 x ", "4 ", "gpu:", "NVIDIA® ", "MSI "]
AFTER = ["", "", " 16GB", " (24 GB)", "-32", " PCIe", "-SXM4", " Laptop", ":2", " x2", "_1g.5gb"]


@pytest.fixture
def rng():
    return random.Random(int(os.environ.get("TEST_SEED", "1")))


def cases(name):
    rows = map(json.loads, (CASES / f"{name}.jsonl").read_text().splitlines())
    return pytest.mark.parametrize("case", [*rows], ids=lambda case: case["name"])


def spellings():
    lines = (CASES / "spellings.tsv").read_text().splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


def ask(reader, folder, gpu=None, driver=None, text=None, toolkit="12.9"):
    """One reader's answer in JSON. The tool checks PTX that any GPU and driver load."""
    path = folder / "node.json"
    if text is not None:
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    if reader == "module":
        settings = {"GPUS": gpu or path, "DRIVER": driver or "", "TOOLKIT": toolkit}
        return script(FORMAT="json", CHECK="warn", LIST="OFF", **settings)
    (folder / "k.ptx").write_bytes(ptx(10).replace(b"8.0", b"1.0"))
    given = ["--gpu", gpu] if gpu else ["--machine", path]
    return cuda_arch(
        "check", folder / "k.ptx", "--json", *given, *(["--driver", driver] if driver else [])
    )


def gpus(done):
    """The different GPUs in an answer, or None for a refusal."""
    if not done.out:
        assert done.reasons or done.code == 2, str(done)
        return None
    found = json.loads(done.out)["gpus"]
    return {(gpu["capability"], gpu["driver"]["cuda"], gpu["driver"]["version"]) for gpu in found}


def cubin(capability, toolkit):
    """The least that the tool takes for a kernel's SASS from a toolkit."""
    names = b"\0.symtab\0.strtab\0"
    body = struct.pack("<IBBHQQ", 1, 0x12, 0x10, 1, 0, 0) + names
    sections = [(0, 0, 0, 0), (1, 2, 64, 24), (9, 3, 88, len(names))]
    version, flags = (int(number.replace(".", "")) for number in (toolkit, capability))
    head = struct.pack("<HHI16xQI6xHHH", 2, 190, version, 64 + len(body), flags, 64, 3, 2)
    table = b"".join(struct.pack("<II16xQQI20x", *section, 2) for section in sections)
    return b"\x7fELF\2\1".ljust(16, b"\0") + head + body + table


def look_up(reader, folder, names, explain=False):
    """For each name, the capabilities that it may mean and the refusal, from a single process."""
    path = folder / "names.txt"
    path.write_text("\n".join(names))
    program = BUILD / "tests" / "tool" / "look_up_names"
    if reader == "module":
        helper = ROOT / "tests" / "functions" / "LookUpNames.cmake"
        done = run(CMAKE, f"-DNAMES={path}", f"-DEXPLAIN={explain}", "-P", helper)
    elif program.exists():
        done = run(program, path, *(["explain"] if explain else []))
    else:
        pytest.skip("the tool's tests are not built")
    rows = [line.removeprefix("-- ").split("\t") for line in done.quiet().out.splitlines()]
    return {
        name: ([f"{n[:-1]}.{n[-1]}" for n in numbers.split(";") if n], refusal)
        for name, (numbers, refusal) in zip(names, rows, strict=True)
    }


def retyped(name, rng):
    """A product's name, reordered and decorated, or else cut as nvidia-smi would."""
    if rng.random() < 0.1:
        return rng.choice(["", "NVIDIA "]) + name[: rng.randrange(1, len(name))] + "..."
    words = name.split()
    if rng.random() < 0.5:
        rng.shuffle(words)
    text = rng.choice(BEFORE) + rng.choice("  _-").join(words) + rng.choice(AFTER)
    return rng.choice([str, str.lower, str.upper])(text)


def mistyped(rng):
    """A name with a slip in it, or with words of another."""
    text = retyped(rng.choice([*NAMES]), rng)
    at = rng.randrange(len(text))
    other = rng.choice(rng.choice([*NAMES]).split())
    return rng.choice(
        [
            text[:at] + text[at + 1 :],
            text[:at] + rng.choice("0159amx .+/[;\\é") + text[at:],
            f"{text} {other}",
            f"{other} {rng.choice(['Ada', 'Pascal', 'Ti', '6000', 'mobile'])}",
        ]
    )


@READERS
def test_spellings(reader, tmp_path):
    """Through the whole program. The module takes all that it must accept in one run."""
    wrong = []
    accepted = [row for row in spellings() if row[1] != "refused"]
    if reader == "module":
        done = ask(reader, tmp_path, ";".join(name for name, _ in accepted), toolkit="13.0")
        assert done.code == 0, str(done)
        found = [gpu["capability"] for gpu in json.loads(done.out)["gpus"]]
        wrong = [row for row, got in zip(accepted, found, strict=True) if got != row[1]]
    for name, wanted, *says in spellings():
        if reader == "tool" or wanted == "refused":
            done = ask(reader, tmp_path, name)
            if gpus(done) != (None if wanted == "refused" else {(wanted, None, None)}):
                wrong.append([name, str(done)])
            done.says(*says)
    assert wrong == []


@READERS
def test_near_names_do_not_mislead(reader, tmp_path):
    never = {
        "6000_Ada_big": "Quadro",
        "6000 series": "Quadro 6000",
        "RTX 7000": "Quadro 7000",
        "Radeon RX 580": "GTX",
        "a2-highgpu-1g": "A2",
        "p4d.24xlarge": "P4",
    }
    for name, (meanings, refusal) in look_up(reader, tmp_path, [*never], explain=True).items():
        assert meanings == []
        assert name in refusal
        assert never[name] not in refusal


def test_each_product_retyped_is_itself_or_refused(tmp_path, rng):
    origins = [(retyped(name, rng), name) for name in [*NAMES] * SCALE]
    typed = [text for text, _ in origins]
    found = look_up("module", tmp_path, typed)
    misread = [
        (text, name, found[text][0])
        for text, name in origins
        if len(found[text][0]) == 1 and found[text][0] != NAMES[name]
    ]
    assert misread == []
    assert sum(len(found[text][0]) == 1 for text in typed) > 0.8 * len(typed)
    assert look_up("tool", tmp_path, typed) == found


def test_mistyped_names_get_the_same_answer_and_offers(tmp_path, rng):
    names = [mistyped(rng) for _ in range(100 * SCALE)]
    by_tool = look_up("tool", tmp_path, names, explain=True)
    for name, (meanings, refusal) in look_up("module", tmp_path, names, explain=True).items():
        assert by_tool[name][0] == meanings, name
        near = ", ".join(re.findall(r"\|  Near +([^|]*)", refusal))
        assert by_tool[name][1].partition(" Near: ")[2].removesuffix(".") == near, name
        for example in re.findall(r"\|  May be [^|]*, as ([^|]*)", refusal):
            assert f" {example} (" in by_tool[name][1], name


@READERS
@cases("drivers")
def test_drivers(reader, case, tmp_path):
    toolkit = case.get("toolkit", "12.4")
    done = ask(reader, tmp_path, case.get("gpu", "8.6"), case["driver"], toolkit=toolkit)
    if "reads" not in case:
        assert gpus(done.says(case["driver"])) is None
        return
    assert gpus(done) == {tuple(case["reads"])}
    if reader == "module":
        done = script(GPUS=case["gpu"], DRIVER=case["driver"], TOOLKIT=toolkit)
    else:
        (tmp_path / "k.cubin").write_bytes(cubin(case["reads"][0], toolkit))
        given = ["--gpu", case["gpu"], "--driver", case["driver"]]
        done = cuda_arch("check", tmp_path / "k.cubin", *given)
        assert "--compress-mode" not in done.said
    assert done.says(case.get("says", "")).code == (0 if case["ok"] else 1), str(done)


def test_a_number_gives_the_same_cuda_version(tmp_path, rng):
    firsts = [int(facts["driver"]) for facts in TABLE["toolkits"].values()]
    branches = {first + rng.choice([-1, 0, 1]) for first in rng.sample(firsts[1:], 10)}
    machine = '{"driver": {"version": "%d.10"}, "gpus": [{"capability": "8.6"}]}\n'
    text = "".join(machine % branch for branch in branches)
    found = gpus(ask("module", tmp_path, text=text))
    assert len(found) == len(branches)
    assert gpus(ask("tool", tmp_path, text=text)) == found


@READERS
@cases("machines")
def test_machine_files(reader, case, tmp_path):
    done = ask(reader, tmp_path, text=case["text"])
    if "refused" in case:
        assert gpus(done) is None
        assert re.search(case["refused"], done.said), str(done)
    else:
        assert gpus(done) == set(map(tuple, case["gpus"])), str(done)


def saved_nodes(rng):
    """The text of a few nodes as a job might leave it, and their GPUs."""
    noise = ["", "srun: step {3} ends", '{"level": "info"}', "me@login {main} $", 'a 5" disk ]']
    labelled = rng.random() < 0.5
    nodes, wanted = [], set()
    for index, capability in enumerate(rng.sample([7.5, 8.0, 8.6, 9.0, 12.0], rng.randint(1, 4))):
        cuda = rng.choice(["12.4", "13.0", None])
        gpu = {"name": rng.choice(["T4", '}"{', "a;b\\"]), "capability": capability}
        node = {"schema": 1, "driver": {"cuda": cuda}, "gpus": [gpu] * rng.randint(1, 2)}
        lines = [*json.dumps(node, indent=rng.choice([None, 1])).splitlines(), rng.choice(noise)]
        nodes.append([f"{index}: {line}" if labelled else line for line in lines])
        wanted.add((str(capability), cuda, None))
    lines = [rng.choice(noise)]
    while nodes := [node for node in nodes if node]:
        lines.append((rng.choice(nodes) if labelled else nodes[0]).pop(0))
    return lines, wanted


def test_generated_machine_files(tmp_path, rng):
    for _ in range(15 * SCALE):
        lines, wanted = saved_nodes(rng)
        text = rng.choice(["\n", "\r\n"]).join(lines).encode(rng.choice(["utf-8", "utf-16"]))
        for reader in ("module", "tool"):
            assert gpus(ask(reader, tmp_path, text=text)) == wanted, lines

        # With a character lost, both refuse or neither does, and no machine goes missing.
        text = "\n".join(lines)
        at = rng.choice([at for at, char in enumerate(text) if char in '{}[]",:'])
        text = text[:at] + text[at + 1 :]
        found = gpus(ask("module", tmp_path, text=text))
        assert gpus(ask("tool", tmp_path, text=text)) == found, text
        assert found is None or len(found) == len(wanted), text


@READERS
def test_a_thousand_nodes_in_one_file(reader, tmp_path):
    node = {"schema": 1, "gpus": [{"name": "NVIDIA H100 80GB HBM3", "capability": "9.0"}] * 8}
    text = json.dumps(node, indent=2) * 999 + json.dumps(node).replace("9.0", "8.0")
    (tmp_path / "nodes.json").write_text(text)
    if reader == "module":
        done = script(TOOLKIT="12.4", GPUS=tmp_path / "nodes.json")
        assert done.says("7992 x").list == "80-real;90"
    else:
        assert gpus(ask(reader, tmp_path, text=text)) == {("8.0", None, None), ("9.0", None, None)}


def spreadsheet(rng):
    """A table of GPUs as a spreadsheet may save it, and their capabilities."""
    separator = rng.choice(",;\t")
    products = rng.sample([name for name in NAMES if len(NAMES[name]) == 1], rng.randint(2, 5))
    products = [name for name in products if "," not in name and "Thor" not in name]
    titles = ["Model", "CC", *rng.sample(["Host", "Driver", "Count"], rng.randint(0, 2))]
    rng.shuffle(titles)
    lines = []
    for index, name in enumerate(["Tesla T4", *products]):
        number = NAMES[name][0]
        if index:
            name = rng.choice([name, name.lower(), name.removeprefix("GeForce ")])
            number = rng.choice([number, number.removesuffix(".0"), "", "N/A"])
        cells = {
            "Model": name,
            "CC": number if separator == "," else number.replace(".", ","),
            "Host": f"node{index}",
            "Driver": rng.choice(["", "535.54.03"]),
            "Count": str(rng.randint(1, 8)),
        }
        lines.append(separator.join(cells[title] for title in titles))
    lines += rng.sample(["", "Rack two"], rng.randint(0, 2))
    rng.shuffle(lines)
    header = [separator.join(titles)] * rng.randint(0, 1)
    return "\n".join(header + lines), {"7.5", *(NAMES[name][0] for name in products)}


def test_no_row_of_a_spreadsheet_is_dropped(tmp_path, rng):
    refusals = 0
    for _ in range(100 * SCALE):
        text, wanted = spreadsheet(rng)
        found = gpus(ask("tool", tmp_path, text=text))
        refusals += found is None
        assert found is None or {gpu[0] for gpu in found} == wanted, text
    assert refusals < 10 * SCALE


@READERS
def test_rows_beside_a_machine_are_not_dropped(reader, tmp_path):
    text = '{"gpus": [{"capability": "7.5"}]}\nT4;7,5\nA100;8\n'
    found = gpus(ask(reader, tmp_path, text=text))
    assert found == (None if reader == "module" else {("7.5", None, None), ("8.0", None, None)})
