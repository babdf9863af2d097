"""What generated commands build, according to `nvcc --dryrun`, and which GPUs load that.

Code is a frozenset of CMake entries that each end in -real or -virtual.
"""

import json
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from .workspace import must, run

KINDS = {"elf": "real", "nvvm": "real", "ptx": "virtual"}  # the device link makes nvvm into SASS
TEGRA = {87, 88, 101, 110}
_answers = {}


@dataclass(frozen=True)
class Command:
    target: str
    words: tuple[str, ...]
    code: frozenset[str]
    error: str  # why nvcc refuses it, or ""

    @property
    def links(self):
        return "-dlink" in self.words

    @property
    def separable(self):
        return "-dc" in self.words or "-rdc=true" in self.words

    @property
    def optimised_at_link(self):
        return any("lto_" in word or word == "-dlto" for word in self.words)

    def __str__(self):
        return f"{shlex.join(self.words)}\n      gives {self.error or spelt(self.code)}"


def spelt(code):
    return ";".join(sorted(code)) or "nothing"


def loads(entry, gpu):
    """The rule for desktop GPUs, with a driver that is new enough."""
    digits, suffix, kind = re.fullmatch(r"(\d+)([af]?)-(real|virtual)", entry).groups()
    number = int(digits)
    if suffix == "a":
        return number == gpu
    if kind == "virtual" and not suffix:
        return number <= gpu
    return number <= gpu and number // 10 == gpu // 10 and number not in TEGRA


def missed(code, gpus):
    return [gpu for gpu in gpus if not any(loads(entry, gpu) for entry in code)]


def read_steps(steps, words):
    """The code in the steps that nvcc would run."""
    if "-cubin" in words:
        return {f"{name}-real" for name in re.findall(r"ptxas\"? +-arch=sm_(\w+)", steps)}
    if "-ptx" in words or "-optix-ir" in words:
        return {f"{name}-virtual" for name in re.findall(r"cicc.* -arch compute_(\w+)", steps)}
    images = re.findall(r"--image3=kind=(\w+),sm=(\w+)", steps)
    return {f"{name}-{KINDS[kind]}" for kind, name in images}


def dry_run(nvcc, words, environment=None, cwd=None):
    """The code that nvcc would build from these arguments, and its complaint if it refuses.

    `nvcc` may be a tuple, with launchers first.
    """
    start = nvcc if isinstance(nvcc, tuple) else (nvcc,)
    environment = {k: v for k, v in (environment or {}).items() if k.startswith("NVCC_")}
    key = (nvcc, tuple(words), tuple(environment.items()))
    if key not in _answers:
        done = run([*start, "--dryrun", *words], environment, cwd)
        if done.returncode != 0:
            _answers[key] = frozenset(), " ".join(done.stderr.split()[-40:]) or "a failure"
        else:
            _answers[key] = frozenset(read_steps(done.stderr, words)), ""
    return _answers[key]


def expand(nvcc, entries):
    """The code that entries of a CMake list stand for."""
    code = set()
    for entry in entries:
        if entry.startswith("all"):
            code |= dry_run(nvcc, [f"-arch={entry}", "-c", "k.cu"])[0]
        else:
            code |= {entry} if "-" in entry else {f"{entry}-real", f"{entry}-virtual"}
    return frozenset(code)


def list_fails(nvcc, text, gpus):
    """Whether a list, taken by itself, cannot be built or misses a GPU."""
    if text in ("", "OFF"):
        return False
    flags = []
    for name, kind in (entry.split("-") for entry in sorted(expand(nvcc, text.split(";")))):
        flags.append(
            f"-gencode=arch=compute_{name},code={'sm' if kind == 'real' else 'compute'}_{name}"
        )
    return bool(missed(dry_run(nvcc, [*flags, "-c", "k.cu"])[0], gpus))


def device_links(build):
    """Entries like those of compile_commands.json, which leaves the device links out."""
    entries = []
    for script in build.rglob("dlink.txt"):
        entries.append({"directory": script.parents[2], "command": script.read_text()})
    for file in list(build.glob("build-*.ninja")) or build.glob("build.ninja"):
        steps = json.loads(must(["ninja", "-C", build, "-f", file.name, "-t", "compdb", "-x"]))
        entries += [step for step in steps if " -dlink " in step["command"]]
    return entries


def wrapper_for(entry):
    """The wrapper of CUDA_ARCH_FORCE, which compile_commands.json leaves out, as any launcher."""
    folder = Path(entry["directory"])
    pattern = "CMakeFiles/CudaArchSelect/force/wrapper-*"
    return next(path for build in (folder, *folder.parents) for path in build.glob(pattern))


def ask(nvcc, entries, environment):
    commands = []
    for entry in entries:
        program, *words = shlex.split(entry["command"])
        if Path(program).name.startswith("wrapper-"):
            program, *words = words
        if Path(program).name != "nvcc":
            continue
        # With the names of the files gone, most commands have been seen before.
        output = words.index("-o") + 1
        target = re.search(r"CMakeFiles/([^/]+)\.dir/", words[output])[1]
        if "-dlink" not in words:
            words[words.index(entry["file"])] = "k.cu"
        words[output] = "k.o"
        forced = any(word.startswith("-D_CUDA_ARCH_LIST=") for word in words)
        compiler = (wrapper_for(entry), program) if forced else nvcc
        answer = dry_run(compiler, words, environment, entry["directory"])
        commands.append(Command(target, tuple(words), *answer))
    return commands


def commands_in(build, nvcc, environment):
    """Every nvcc command of a configured build, in all of its configurations."""
    database = build / "compile_commands.json"
    commands = ask(nvcc, json.loads(database.read_text()) if database.exists() else [], environment)
    if any(command.separable for command in commands):
        commands += ask(nvcc, device_links(build), environment)
    return list(dict.fromkeys(commands))
