"""Times `cuda-arch run` on a real GPU, in turn with a plain run and compute-sanitizer.

Usage: python3 benchmarks/run.py --tool TOOL [--rounds N] [--launches N]
"""

import argparse
import functools
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from timing import milliseconds

PROGRAM = """
#include <chrono>
#include <cstdio>
#include <cstdlib>
__global__ void step(int* p) { ++*p; }
int main(int, char** words) {
  int* count;
  cudaMalloc(&count, sizeof *count);
  step<<<1, 1>>>(count);
  cudaDeviceSynchronize();
  const auto start = std::chrono::steady_clock::now();
  for (int left = std::atoi(words[1]); left > 0; --left)
    step<<<1, 1>>>(count);
  cudaDeviceSynchronize();
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  std::printf("took %f\\n", taken.count());
  return cudaGetLastError();
}
"""


def loop_time(command: Sequence[str]) -> float:
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return float(printed.partition("took ")[2].split()[0])


def compare(
    measure: Callable[[Sequence[str]], float], rivals: dict[str, list[str]], rounds: int
) -> None:
    """Prints medians. The sanitizer is so slow that it takes part in only some of the rounds."""
    times: dict[str, dict[int, float]] = {name: {} for name in rivals}
    measure(rivals["plain"])  # warms the caches
    for index in range(rounds):
        for name in sorted(rivals, reverse=index % 2 == 1):
            if name != "compute-sanitizer" or index % 10 == 0:
                times[name][index] = measure(rivals[name])
    for name, own in times.items():
        added = statistics.median(time - times["plain"][i] for i, time in own.items())
        ratio = statistics.median(time / times["plain"][i] for i, time in own.items())
        median = statistics.median(own.values())
        print(f"  {name:18} {median:8.1f} ms {added:+8.1f} ms {ratio:7.3f} times", flush=True)


def rivals_for(tool: str, program: Path, launches: int) -> dict[str, list[str]]:
    prefixes = {"plain": [], "cuda-arch run": [tool, "run", "--"]}
    if shutil.which("compute-sanitizer"):
        prefixes["compute-sanitizer"] = ["compute-sanitizer"]
    return {name: [*prefix, str(program), str(launches)] for name, prefix in prefixes.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", required=True)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--launches", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "loop.cu"), Path(folder, "loop")
        source.write_text(PROGRAM)
        subprocess.run(["nvcc", "-O2", "-arch=native", source, "-o", program], check=True)
        rivals = functools.partial(rivals_for, options.tool, program)
        print("One launch, from start to end:")
        compare(milliseconds, rivals(0), options.rounds)
        print(f"A loop of {options.launches:,} launches:")
        compare(loop_time, rivals(options.launches), options.rounds)


if __name__ == "__main__":
    main()
