"""What choosing adds to a configure, against a fixed list and the other ways. Needs a GPU."""

import argparse
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from timing import MODULE, configure, in_turn, write_project


def fresh(folder: Path) -> float:
    shutil.rmtree(folder / "build", ignore_errors=True)
    return configure(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=11)
    rounds = parser.parse_args().rounds

    ask: list[str | Path] = ["cmake", "-DCUDA_ARCH_POLICY=native", "-P", MODULE]
    fixed = f"set(CMAKE_CUDA_ARCHITECTURES {subprocess.check_output(ask, text=True).strip()})"
    project = "project(app LANGUAGES CXX CUDA)"
    ways = {
        "fixed list": [fixed, project],
        "CudaArchSelect": [f'include("{MODULE}")', project],
        "FindCUDA Auto": [
            fixed,
            project,
            "find_package(CUDA REQUIRED)",
            "cuda_select_nvcc_arch_flags(flags Auto)",
        ],
        "CMake native": ["set(CMAKE_CUDA_ARCHITECTURES native)", project],
    }
    with tempfile.TemporaryDirectory() as scratch:
        folders = {
            name: write_project(Path(scratch) / str(index), [*lines, "add_executable(app main.cu)"])
            for index, (name, lines) in enumerate(ways.items())
        }
        print("Fresh configure")
        added = in_turn({name: partial(fresh, path) for name, path in folders.items()}, rounds)
        share = added["CudaArchSelect"] / added["FindCUDA Auto"]
        print(f"  CudaArchSelect adds {share:.3f} of what FindCUDA adds")
        print("Re-configure")
        in_turn({name: partial(configure, path) for name, path in folders.items()}, rounds * 3)


if __name__ == "__main__":
    main()
