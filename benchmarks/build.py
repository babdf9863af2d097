"""What `cuda-arch build` costs and gains. Needs nvcc 13 and make."""

import argparse
import os
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path

from force import KERNELS, NINE
from timing import cpu_time, in_turn, milliseconds

Command = Sequence[str | Path]


def gencodes(architectures: str) -> list[str]:
    """SASS for each, and PTX for the last."""
    numbers = architectures.split()
    flags = [f"-gencode=arch=compute_{number},code=sm_{number}" for number in numbers]
    return [*flags, f"-gencode=arch=compute_{numbers[-1]},code=compute_{numbers[-1]}"]


def project(folder: Path, architectures: str) -> Command:
    folder.mkdir()
    names = [f"part{index}" for index in range(3)]
    for name in names:
        (folder / f"{name}.cu").write_text(KERNELS.replace("NAME", name))
    (folder / "main.cu").write_text("int main() {}\n")
    nvcc = " ".join(["nvcc", *gencodes(architectures)])
    objects = " ".join(f"{name}.o" for name in names)
    (folder / "Makefile").write_text(
        f"app: main.o {objects}\n\t{nvcc} $^ -o $@\n%.o: %.cu\n\t{nvcc} -c $<\n"
    )
    return ["make", "-B", "-C", folder]


def cpu(command: Command) -> float:
    return cpu_time(lambda: milliseconds(command))


def time_builds(under: Command, rounds: int) -> None:
    nine = project(Path("nine"), NINE)
    builds = {
        "edited to one": project(Path("edited"), "90"),
        "under cuda-arch build": [*under, *nine],
        "the same, lowered": [*under, *project(Path("lowered"), "100 120")],
    }
    times = [[cpu(command) for command in builds.values()] for _ in range(rounds)]
    print("CPU seconds of a build, and their ratio to the first")
    for at, label in enumerate(builds):
        seconds = statistics.median(each[at] for each in times) / 1000
        ratio = statistics.median(each[at] / each[0] for each in times)
        print(f"  {label:24} {seconds:8.2f} {ratio:8.3f}")
    print(f"  {'as it is, with nine':24} {cpu(nine) / 1000:8.2f}", flush=True)


def added_to_each(under: Command, plain: str, forced: str, count: int) -> float:
    """The CPU time that one more process costs, without that of starting the tool."""

    def loop(line: str, times: int) -> Command:
        return ["sh", "-c", f"for i in $(seq {times}); do {line}; done; true"]

    added = [
        cpu([*under, *loop(forced, count + 1)])
        - cpu([*under, *loop(forced, 1)])
        - cpu(loop(plain, count))
        for _ in range(9)
    ]
    return statistics.median(added) / count


def time_processes(under: Command) -> None:
    """A compile varies by more than we add. With no source, nvcc stops after all that we do."""
    edited, nine = (" ".join(["nvcc", *gencodes(each), "-c absent.cu"]) for each in ("90", NINE))
    print(f"An nvcc call takes {added_to_each(under, edited, nine, 100):.2f} ms more")
    other = added_to_each(under, "/bin/true", "/bin/true", 1000)
    print(f"Any other process takes {other:.3f} ms more")


def time_the_search(under: Command) -> None:
    """Objects and files without an ending are the ones whose times must be read."""
    Path("empty").mkdir()
    for index in range(100_000):
        folder = Path("tree", f"{index // 1000}", f"{index // 20}")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{index}{['.o', '.d', '', '.cpp'][index % 4]}").touch()

    def within(folder: str) -> float:
        return milliseconds(["env", "-C", folder, *under, "true"])

    print("Wall time of a command that does nothing")
    in_turn(
        {
            "in an empty folder": lambda: within("empty"),
            "among 100,000 files": lambda: within("tree"),
        },
        7,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    under = [options.tool.absolute(), "build", "--gpu", "9.0", "--driver", "13.0", "--"]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        time_processes(under)
        time_builds(under, options.rounds)
        time_the_search(under)


if __name__ == "__main__":
    main()
