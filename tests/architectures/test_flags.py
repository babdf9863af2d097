"""The reader of compiler flags, held against cases/flags.jsonl and against the compilers."""

import json
import os
import random
import re
import shlex
import struct
from dataclasses import dataclass

import pytest
from differential.oracle import dry_run
from differential.values import GPUS, Values
from harness import CMAKE, KERNEL, ROOT, clang, expand, run, toolkit

LINES = (ROOT / "tests" / "cases" / "flags.jsonl").read_text().splitlines()
CASES = [json.loads(line) for line in LINES]
PHASES = {"object": "-c", "ptx": "-ptx", "cubin": "-cubin", "optix": "-optix-ir"}
PHASES["fatbin"] = "-fatbin"
COUNT = int(os.environ.get("TEST_FLAGS_COUNT", "150"))


@dataclass
class Command:
    toolkit: str
    entries: str
    words: list[str]
    output: str = "object"
    clang: str = ""
    native: str = ""

    @classmethod
    def of(cls, case):
        words = case["flags"].split()
        return cls(case["toolkit"], case.get("list", ""), words, case.get("output", "object"))

    def nvcc_words(self):
        """With the flags that CMake writes for the entries."""
        words = []
        for entry in filter(None, self.entries.split(";")):
            name, _, kind = entry.partition("-")
            codes = [f"compute_{name}"] * (kind != "real") + [f"sm_{name}"] * (kind != "virtual")
            words.append(f"--generate-code=arch=compute_{name},code=[{','.join(codes)}]")
        # nvcc refuses a lone bracket, for reasons that are none of the reader's business.
        words += [word for word in self.words if word.count("[") == word.count("]")]
        return [*words, PHASES[self.output], "k.cu"]


@dataclass
class Answer:
    codes: set[str]
    basis: str
    lacking: set[str]
    compressed: bool
    refusal: str

    @property
    def built(self):
        return set() if self.lacking or self.refusal else self.codes


def read(commands, folder):
    """The module's answers, from one run of CMake."""
    lines = [f'include("{ROOT}/tests/functions/ReadFlags.cmake")']
    lines += [f"_cuda_arch_table_toolkit(known{v} {v})" for v in {c.toolkit for c in commands}]
    for c in commands:
        values = [c.toolkit, c.clang, c.entries, "\n".join(c.words), c.output, c.native]
        lines.append(f"_cuda_arch_print_build({' '.join(f'[==[{value}]==]' for value in values)})")
    (folder / "read.cmake").write_text("\n".join(lines))
    answers = []
    for line in (
        run(CMAKE, "--warn-uninitialized", "-P", folder / "read.cmake").quiet().out.split("\n")
    ):
        if "|" in line:
            codes, basis, lacking, compressed, refusal = line.removeprefix("-- ").split("|")
            codes, lacking = (expand(text) if text else set() for text in (codes, lacking))
            answers.append(Answer(codes, basis, lacking, compressed == "TRUE", refusal))
    return list(zip(commands, answers, strict=True))


def hold_against_nvcc(version, commands, folder):
    compiler = toolkit(version)
    for command, answer in read(commands, folder):
        code, error = dry_run(compiler, command.nvcc_words())
        assert answer.built == code, f"{shlex.join(command.nvcc_words())}\n{error}\n{answer}"


def random_command(version, chance):
    gpus = [gpu for gpu in GPUS if gpu <= 90 or float(version) >= 12.9]
    values = Values(chance, chance.sample(gpus, chance.choice([1, 1, 2])), slips=0.25)
    entries = values.entries() if values.odds(0.3) else []
    flags = values.flags() if values.odds(0.9) else []
    output = chance.choice(["object"] * 6 + [*PHASES])
    return Command(version, ";".join(entries), [word for flag in flags for word in flag], output)


def test_the_cases(tmp_path):
    for case, (_, answer) in zip(CASES, read([*map(Command.of, CASES)], tmp_path), strict=True):
        assert answer.built == (expand(case["codes"]) if "codes" in case else set()), case
        assert answer.lacking == (expand(case["lacking"]) if "lacking" in case else set()), case
        assert case["refusal"] in answer.refusal if "refusal" in case else not answer.refusal, case
        assert answer.basis == case.get("basis", "given"), case
        assert answer.compressed == case.get("compressed", False), case


@pytest.mark.parametrize("version", sorted({case["toolkit"] for case in CASES}))
def test_nvcc_agrees_with_the_cases(version, tmp_path):
    commands = [Command.of(case) for case in CASES if case["toolkit"] == version]
    hold_against_nvcc(version, commands, tmp_path)


@pytest.mark.parametrize("version", ["12.0", "12.4", "12.9", "13.0", "13.5"])
def test_nvcc_agrees_on_random_flags(version, tmp_path):
    chance = random.Random(version)
    hold_against_nvcc(version, [random_command(version, chance) for _ in range(COUNT)], tmp_path)


def test_fatbinary_agrees_on_compression(tmp_path):
    (tmp_path / "k.cu").write_text(KERNEL)
    for case in (case for case in CASES if "compressed" in case):
        words = Command.of(case | {"output": "fatbin"}).nvcc_words()
        assert run(toolkit(case["toolkit"]), *words, cwd=tmp_path).code == 0
        fatbin = (tmp_path / "k.fatbin").read_bytes()
        at, zstd = 16, False
        while at < len(fatbin):
            header, payload, flags = struct.unpack_from("<4xIQ24xQ", fatbin, at)
            at, zstd = at + header + payload, zstd or bool(flags & 0x8000)
        assert zstd == case["compressed"], case


def test_what_only_the_build_knows(tmp_path):
    commands = [
        Command("13.0", "75", ["-arch=native"], native="86;90"),
        Command("13.0", "75", ["-arch=native"]),
        Command("13.0", "75", ["-arch=sm_$(ARCH)"]),
    ]
    assert [(answer.basis, answer.built) for _, answer in read(commands, tmp_path)] == [
        ("given", expand("75;86-real;90-real")),
        ("unknown", set()),
        ("unknown", set()),
    ]


@pytest.mark.parametrize("version", [19, 21])
def test_clang_agrees_on_random_flags(version, tmp_path):
    settings, env = clang(version)
    (tmp_path / "k.cu").write_text(KERNEL)
    chance = random.Random(version)
    names = ["sm_75", "sm_86", "sm_90a"]
    pool = [f"--{option}={name}" for option in ("offload-arch", "cuda-gpu-arch") for name in names]
    pool += ["--offload-arch=sm_75,sm_86", "--no-offload-arch=sm_75", "--no-cuda-gpu-arch=all"]
    pool += [f"--{no}cuda-include-ptx={name}" for no in ("", "no-") for name in [*names, "all"]]
    pool += ["--offload-new-driver", "--no-offload-new-driver"]
    commands = [
        Command("12.4", "", chance.sample(pool, chance.randint(0, 5)), clang=str(version))
        for _ in range(COUNT // 5)
    ]
    root = settings["CUDAToolkit_ROOT"]
    root = next(root.glob("targets/*"), root)  # conda's layout
    for command, answer in read(commands, tmp_path):
        if answer.basis == "unknown":
            assert {"--no-offload-new-driver", "--offload-arch=sm_75,sm_86"} <= {*command.words}
            continue
        words = ["-###", f"--cuda-path={root}", *command.words, "-c", "k.cu"]
        done = run(settings["CMAKE_CUDA_COMPILER"], *words, env=env, cwd=tmp_path)
        images = re.findall(r"--image=profile=(sm|compute)_(\w+)", done.err)
        code = {f"{name}-{'real' if kind == 'sm' else 'virtual'}" for kind, name in images}
        assert answer.built == (set() if "error:" in done.err else code), f"{command}\n{done}"
