"""Times cuda-arch inspect with a warm cache, in turn with a rival: cuobjdump on ELF files, whose
counts of images must agree or the exit code is 1, and Python's zipfile on wheels. With --many,
also coverage on a folder of 10,000 copies of a file."""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

Counts = Counter[tuple[str, str]]
Command = list[str | Path]

# Unpacks every member and keeps none, so that no disk slows the rival down.
UNZIP = "import sys, zipfile; zipfile.ZipFile(sys.argv[1]).testzip()"
MANY = 10_000


class Cost(NamedTuple):
    milliseconds: float
    cpu_milliseconds: float
    # An upper bound: the kernel counts this script's own size until the child has started.
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.milliseconds:.0f} ms ({self.cpu_milliseconds:.0f} of CPU)"


def our_counts(files: list[dict[str, Any]]) -> Counts:
    counts: Counts = Counter()
    for file in files:
        for image in file["images"]:
            if image["kind"] in ("sass", "ptx"):  # cuobjdump lists no others, and shows no f
                counts[image["kind"], image["arch"].rstrip("f")] += image["count"]
    return counts


def their_counts(path: Path) -> Counts:
    command: Command = ["cuobjdump", "-all", "-lelf", "-lptx", path]
    listing = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    found = re.findall(r"sm_(\d+a?)f?\.(cubin|ptx)$", listing, re.MULTILINE)
    return Counter((kind.replace("cubin", "sass"), arch) for arch, kind in found)


def cost(command: Command) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    elapsed = time.perf_counter() - start
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Cost(elapsed * 1000, (usage.ru_utime + usage.ru_stime) * 1000, usage.ru_maxrss / 1024)


def median(costs: tuple[Cost, ...]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def is_elf(path: Path) -> bool:
    if path.is_dir():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def measure(tool: Path, path: Path, rounds: int) -> bool:
    files = json.loads(subprocess.check_output([tool, "inspect", "--json", path]))["files"]
    counts = our_counts(files)
    compare = is_elf(path) and not files[0]["as_data"]  # cuobjdump does not see those
    agree = not compare or counts == their_counts(path)
    commands: dict[str, Command] = {"inspect": [tool, "inspect", path]}
    if compare and counts:
        commands["cuobjdump"] = ["cuobjdump", "-lelf", "-lptx", path]
    elif zipfile.is_zipfile(path):
        commands["coverage"] = [tool, "coverage", path]  # opens the most images
        commands["zipfile"] = [sys.executable, "-c", UNZIP, path]
    costs = [[cost(command) for command in commands.values()] for _ in range(rounds)]

    line = f"{path.name}: {counts.total()} images"
    for name, each in zip(commands, map(median, zip(*costs, strict=True)), strict=True):
        line += f"; {name} {each}, {each.mebibytes:.0f} MiB"
    if compare:
        line += "; same counts" if agree else "; THE COUNTS DIFFER"
    print(line, flush=True)
    return agree


def measure_many(tool: Path, sample: Path, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for index in range(MANY):
            shutil.copy(sample, Path(folder, f"{index}-{sample.name}"))
        for flags in [[], ["--json"]]:
            each = median(tuple(cost([tool, "coverage", folder, *flags]) for _ in range(rounds)))
            name = " ".join(["coverage", *flags])
            print(f"{MANY} copies of {sample.name}: {name} {each}, {each.mebibytes:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="libraries, wheels or folders")
    parser.add_argument("--tool", type=Path, default="build/detect/cuda-arch/cuda-arch")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--many", type=Path, metavar="FILE", help="a small file with device code")
    options = parser.parse_args()
    agreed = [measure(options.tool.resolve(), path, options.rounds) for path in options.paths]
    if options.many:
        measure_many(options.tool.resolve(), options.many, options.rounds)
    sys.exit(0 if all(agreed) else 1)


if __name__ == "__main__":
    main()
