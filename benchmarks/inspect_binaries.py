"""Times cuda-arch inspect with a warm cache. On ELF files it also times cuobjdump, in turn, and
compares their counts of images; the exit code is 1 if those differ."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
from collections import Counter
from pathlib import Path

from timing import milliseconds

Counts = Counter[tuple[str, str]]


def our_counts(tool: Path, path: Path) -> Counts:
    counts: Counts = Counter()
    for file in json.loads(subprocess.check_output([tool, "inspect", "--json", path]))["files"]:
        for image in file["images"]:
            if image["kind"] in ("sass", "ptx"):  # cuobjdump lists no others, and shows no f
                counts[image["kind"], image["arch"].rstrip("f")] += image["count"]
    return counts


def their_counts(path: Path) -> Counts:
    command: list[str | Path] = ["cuobjdump", "-all", "-lelf", "-lptx", path]
    listing = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    found = re.findall(r"sm_(\d+a?)f?\.(cubin|ptx)$", listing, re.MULTILINE)
    return Counter((kind.replace("cubin", "sass"), arch) for arch, kind in found)


def peak_mebibytes(command: list[str | Path]) -> float:
    """An upper bound: the kernel counts this script's own size until the child has started."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    return os.wait4(child.pid, 0)[2].ru_maxrss / 1024


def is_elf(path: Path) -> bool:
    if path.is_dir():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def measure(tool: Path, path: Path, rounds: int) -> bool:
    counts = our_counts(tool, path)  # also warms the cache
    compare = is_elf(path)
    agree = not compare or counts == their_counts(path)
    commands: list[list[str | Path]] = [[tool, "inspect", path]]
    if compare and counts:
        commands.append(["cuobjdump", "-lelf", "-lptx", path])
    times = [[milliseconds(command) for command in commands] for _ in range(rounds)]
    ours, *theirs = (statistics.median(column) for column in zip(*times, strict=True))

    line = f"{path.name}: {counts.total()} images, {ours:.1f} ms"
    line += f", {peak_mebibytes(commands[0]):.0f} MiB"
    if theirs:
        line += f"; cuobjdump {theirs[0]:.0f} ms, {theirs[0] / ours:.0f} times as long"
    if compare:
        line += "; same counts" if agree else "; THE COUNTS DIFFER"
    print(line, flush=True)
    return agree


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="libraries, wheels or folders")
    parser.add_argument("--tool", type=Path, default="build/detect/cuda-arch/cuda-arch")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    agreed = [measure(options.tool.resolve(), path, options.rounds) for path in options.paths]
    sys.exit(0 if all(agreed) else 1)


if __name__ == "__main__":
    main()
