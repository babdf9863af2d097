"""The CPU time that the audit costs a target, at 100 and at 1,000 targets. Needs no GPU."""

import tempfile
from functools import partial
from pathlib import Path

from timing import MODULE, configure, cpu_time, in_turn, write_project

# Each target has a list of its own and inherits a flag along a tree, so that no short cut applies.
TREE = """
add_library(lib0 INTERFACE)
target_compile_options(lib0 INTERFACE -gencode=arch=compute_90,code=sm_90)
foreach(index RANGE 1 ${COUNT})
  math(EXPR previous "(${index} - 1) / 2")
  add_library(lib${index} STATIC main.cu)
  target_link_libraries(lib${index} PUBLIC lib${previous})
  target_compile_options(lib${index} PRIVATE -DINDEX=${index})
  set_property(TARGET lib${index} PROPERTY CUDA_ARCHITECTURES 80)
endforeach()
"""

# Layers of four interface libraries, each with options of its own, and each linking the whole layer
# below. One program stands on top.
DIAMONDS = """
set(below "")
set(layer "")
foreach(index RANGE 1 ${COUNT})
  add_library(lib${index} INTERFACE)
  target_compile_options(lib${index} INTERFACE -gencode=arch=compute_90,code=sm_90 -Wno-${index})
  target_link_libraries(lib${index} INTERFACE ${below})
  list(APPEND layer lib${index})
  if(layer MATCHES ";.*;.*;")
    set(below ${layer})
    set(layer "")
  endif()
endforeach()
add_executable(app main.cu)
target_link_libraries(app ${below} ${layer})
"""


def measure(folder: Path, shape: str, targets: str) -> None:
    project = "project(app LANGUAGES CUDA)"
    rivals = {
        "without": write_project(folder / "plain", [project, targets]),
        "with the module": write_project(
            folder / "own", [f'include("{MODULE}")', project, targets]
        ),
    }
    added = {}
    for count in (1, 100, 1000):
        print(f"Re-configure with {count} targets in {shape}")
        flags = (f"-DCOUNT={count}", "-DCUDA_ARCH_GPUS=9.0")
        timed = {
            name: partial(cpu_time, partial(configure, path, *flags))
            for name, path in rivals.items()
        }
        added[count] = in_turn(timed, 11)["with the module"]
        if count > 1:
            print(f"  {(added[count] - added[1]) / (count - 1):.2f} ms for each further target")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch) / "tree", "a tree", TREE)
        measure(Path(scratch) / "diamonds", "diamonds", DIAMONDS)


if __name__ == "__main__":
    main()
