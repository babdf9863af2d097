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


def troubles(seed, count):
    """Requests as above, most of them with a list that may or may not suit."""
    chance = random.Random(seed)
    for request in requests(seed, count):
        first = list(CAPABILITIES).index(request["GPUS"].split(";")[0])
        near = [name.replace(".", "") for name in list(CAPABILITIES)[max(first - 6, 0) : first + 3]]
        if chance.random() < 0.6:
            entries = [n + chance.choice(["", "", "-real"]) for n in chance.sample(near, 2)]
            request |= {"LIST": ";".join(entries), "POLICY": "auto"}
        if chance.random() < 0.5:  # a driver just behind the toolkit
            index = TOOLKITS.index(request["TOOLKIT"])
            request["DRIVER"] = TOOLKITS[max(index - chance.randint(1, 4), 0)]
        yield request


def fixes(done):
    """The flags of each fix in a refusal. -U and the policy that follows it are one part."""
    for line in re.findall(r"^ +(-[DU].*)$", done.err.split("CMake Error")[1], re.MULTILINE):
        yield [shlex.split(part) for part in re.findall(r"(?:-U\S+ )?-D\S+", line)]


def test_every_fix_changes_something_works_and_has_no_needless_part():
    def outcome(request, parts):
        done = script(*(flag for part in parts for flag in part), **request)
        return done.code, done.reasons

    tried = 0
    for request in troubles(2, 120):
        done = script(**request)
        for parts in fixes(done) if done.code else []:
            tried += 1
            mended = outcome(request, parts)
            assert mended[0] == 0, (request, parts)
            for part in parts:
                name, value = part[-1].removeprefix("-DCUDA_ARCH_").split("=")
                assert len(part) > 1 or request.get(name) != value, (request, parts)
                rest = [other for other in parts if other != part]
                assert not rest or outcome(request, rest) != mended, (request, parts, part)
                if name == "DRIVER" and float(value) < float(request["DRIVER"] or 0):
                    last = [CAPABILITIES[g].get("last_driver") for g in request["GPUS"].split(";")]
                    assert value in [each["cuda"] for each in last if each], (request, parts)
    assert tried > 80


def test_formatting_then_parsing_gives_the_same_list(tmp_path):
    chance = random.Random(3)
    architectures = ["52", "75", "86", "90", "90a", "100f", "103", "120a", "121"]
    lines, expected = [INCLUDE], []
    for _ in range(60):
        for name in ("cmake", "nvcc", "msbuild", "torch", "clang"):
            # PyTorch and Clang cannot say "PTX alone".
            kinds = ["", "-real"] + ([] if name in ("torch", "clang") else ["-virtual"])
            known = [a for a in architectures if name != "torch" or "f" not in a]
            entries = ";".join(a + chance.choice(kinds) for a in chance.sample(known, 3))
            lines.append(f"cuda_arch_format(x {name} {entries})")
            lines.append('cuda_arch_format(x cmake "${x}")\nmessage(STATUS "${x}")')
            expected.append(expand(entries))
    (tmp_path / "round.cmake").write_text("\n".join(lines))
    done = run(CMAKE, "-DCUDA_ARCH_TOOLKIT=12.9", "-P", tmp_path / "round.cmake")
    assert [expand(line[3:]) for line in done.out.splitlines()] == expected
