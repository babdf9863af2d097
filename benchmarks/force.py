"""What CUDA_ARCH_FORCE costs a build, an install and ccache. Needs nvcc 13 and Ninja."""

import os
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from timing import MODULE, configure, cpu_time, in_turn, milliseconds, write_project

FORCE = [f"-DCMAKE_PROJECT_INCLUDE_BEFORE={MODULE}", "-DCUDA_ARCH_FORCE=ON", "-DCUDA_ARCH_GPUS=9.0"]
NINE = "75 80 86 87 89 90 100 110 120"
KERNELS = """
template <int N> __global__ void kernel(float* p) {
#pragma unroll
  for (int i = 0; i < N; ++i) p[threadIdx.x + i] = sinf(p[i]) * p[threadIdx.x];
}
void launch_NAME(float* p) { kernel<8><<<1, 32>>>(p); kernel<24><<<1, 32>>>(p); }
"""


def project(folder: Path, architectures: str, *flags: str) -> Path:
    names = [f"part{index}" for index in range(3)]
    sources = " ".join(f"{name}.cu" for name in names)
    lines = ["project(app CUDA)", f"set(CMAKE_CUDA_ARCHITECTURES {architectures})"]
    lines += [f"add_executable(app main.cu {sources})", "install(DIRECTORY data DESTINATION .)"]
    write_project(folder, lines)
    (folder / "data").mkdir()
    for index in range(1000):
        (folder / "data" / f"{index}.txt").write_text("a line of text\n" * 1000)
    for name in names:
        (folder / f"{name}.cu").write_text(KERNELS.replace("NAME", name))
    configure(folder, *flags)
    return folder / "build"


def cpu_seconds(build: Path) -> float:
    return cpu_time(lambda: milliseconds(["cmake", "--build", build, "--clean-first"])) / 1000


def install(build: Path) -> float:
    shutil.rmtree(build / "installed", ignore_errors=True)
    command: list[str | Path] = ["cmake", "--install", build, "--prefix", build / "installed"]
    return cpu_time(lambda: milliseconds(command))


def time_the_wrapper(build: Path) -> None:
    """A compile's own time varies by more than the wrapper takes, so nvcc only lists its steps."""
    commands = subprocess.check_output(["ninja", "-C", build, "-t", "commands"], text=True)
    wrapper, nvcc, *words = shlex.split(commands.splitlines()[0])
    same = [word for word in words if "generate-code" not in word or "_90" in word]
    added = [
        milliseconds([wrapper, nvcc, *words, "--dryrun"]) - milliseconds([nvcc, *same, "--dryrun"])
        for _ in range(201)
    ]
    print(f"The wrapper adds {statistics.median(added):.2f} ms to a compile")


def count_cache_hits(source: Path, name: str, *flags: str) -> None:
    env = os.environ | {"CCACHE_DIR": str(source / "ccache")}
    for folder in ("first", "second"):
        where: list[str | Path] = ["-GNinja", "-S", source, "-B", source / folder]
        milliseconds(["cmake", *where, "-DCMAKE_CUDA_COMPILER_LAUNCHER=ccache", *flags])
        subprocess.check_output(["cmake", "--build", source / folder], env=env)
    counts = subprocess.check_output(["ccache", "--print-stats"], env=env, text=True)
    hits = sum(map(int, re.findall(r"(?:direct|preprocessed)_cache_hit\s(\d+)", counts)))
    print(f"  {name:24} {hits:8}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        edited = project(scratch / "edited", "90")
        forced = project(scratch / "forced", NINE, *FORCE)
        lowered = project(scratch / "lowered", "100 120", *FORCE)
        time_the_wrapper(forced)
        builds = {"edited to one": edited, "forced": forced, "forced and lowered": lowered}
        rounds = [[cpu_seconds(build) for build in builds.values()] for _ in range(7)]
        print("CPU seconds of a build, and their ratio to the first")
        for at, label in enumerate(builds):
            seconds = statistics.median(times[at] for times in rounds)
            ratio = statistics.median(times[at] / times[0] for times in rounds)
            print(f"  {label:24} {seconds:8.2f} {ratio:8.3f}")
        print(f"  {'as it is, with nine':24} {cpu_seconds(project(scratch / 'nine', NINE)):8.2f}")

        print("CPU time of an install of 1,000 text files")
        in_turn({"edited": lambda: install(edited), "forced": lambda: install(forced)}, 15)
        if shutil.which("ccache"):
            print("ccache hits in a second build folder")
            count_cache_hits(edited.parent, "edited")
            count_cache_hits(forced.parent, "forced", *FORCE)
            count_cache_hits(lowered.parent, "forced and lowered", *FORCE)


if __name__ == "__main__":
    main()
