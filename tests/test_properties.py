"""Properties over seeded random requests, held against a second statement of the rule."""

import random
import re
import shlex

from harness import CMAKE, INCLUDE, TABLE, expand, run, script

CAPABILITIES = TABLE["capabilities"]
TOOLKITS = [name for name, facts in TABLE["toolkits"].items() if "default" in facts]


def loads(code, gpu):
    number, suffix, kind = re.fullmatch(r"(\d+)([af]?)-(\w+)", code).groups()
    own = f"{number[:-1]}.{number[-1]}"
    if own == gpu:
        return True
    if suffix == "a" or float(own) > float(gpu):
        return False
    if suffix == "f":
        return CAPABILITIES[own]["family"] == CAPABILITIES[gpu].get("family")
    desktop = not CAPABILITIES[own]["tegra"] and not CAPABILITIES[gpu]["tegra"]
    return kind == "virtual" or (desktop and own.split(".")[0] == gpu.split(".")[0])


def requests(seed, count):
    """GPUs of about one age, with a toolkit and a driver that may or may not suit them."""
    chance = random.Random(seed)
    for _ in range(count):
        start = chance.randrange(len(CAPABILITIES))
        near = list(CAPABILITIES)[start : start + 8]
        yield {
            "TOOLKIT": chance.choice(TOOLKITS[8:] if start > 12 else TOOLKITS),
            "GPUS": ";".join(chance.choices(near, k=chance.randint(1, 3))),
            "DRIVER": chance.choice(["", chance.choice(TOOLKITS)]),
            "POLICY": chance.choice(["auto", "native", "portable"]),
            "VARIANT": chance.choice(["plain", "family", "specific"]),
            "EMBED_PTX": chance.choice(["ON", "ON", "OFF"]),
        }


def test_every_chosen_list_covers_its_gpus():
    chosen = [(r, done.list) for r in requests(1, 120) if (done := script(**r)).code == 0]
    assert len(chosen) > 30
    for request, entries in chosen:
        for gpu in request["GPUS"].split(";"):
            borrowed = "desktop_sass_from" in CAPABILITIES[gpu] and "80-real" in entries
            assert borrowed or any(loads(code, gpu) for code in expand(entries)), request


def test_every_way_out_of_a_refusal_works():
    tried = 0
    for request in requests(2, 70):
        done = script(**request)
        if done.code != 0:
            ways = re.findall(r"^ +(-[DU].*)$", done.err.split("CMake Error")[1], re.MULTILINE)
            for way in ways:
                assert script(*shlex.split(way), **request).code == 0, (request, way)
            tried += len(ways)
    assert tried > 30


def test_formatting_then_parsing_gives_the_same_list(tmp_path):
    chance = random.Random(3)
    targets = ["52", "75", "86", "90", "90a", "100f", "103", "120a", "121"]
    lines, expected = [INCLUDE], []
    for _ in range(60):
        for name in ("cmake", "nvcc", "msbuild", "torch", "clang"):
            # PyTorch and Clang cannot say "PTX alone".
            kinds = ["", "-real"] + ([] if name in ("torch", "clang") else ["-virtual"])
            entries = ";".join(t + chance.choice(kinds) for t in chance.sample(targets, 3))
            lines.append(f"cuda_arch_format(x {name} {entries})")
            lines.append('cuda_arch_format(x cmake "${x}")\nmessage(STATUS "${x}")')
            expected.append(expand(entries))
    (tmp_path / "round.cmake").write_text("\n".join(lines))
    done = run(CMAKE, "-DCUDA_ARCH_TOOLKIT=12.9", "-P", tmp_path / "round.cmake")
    assert [expand(line[3:]) for line in done.out.splitlines()] == expected
