"""What the audit costs a target, at 100 and at 1,000 targets. Needs no GPU."""

import tempfile
from functools import partial
from pathlib import Path

from timing import MODULE, configure, in_turn, write_project

# Each target has a list of its own and inherits a flag along a chain, so that no short cut applies.
TARGETS = """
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


def main() -> None:
    project = "project(app LANGUAGES CUDA)"
    with tempfile.TemporaryDirectory() as scratch:
        plain = write_project(Path(scratch) / "plain", [project, TARGETS])
        audited = write_project(Path(scratch) / "audit", [f'include("{MODULE}")', project, TARGETS])
        added = {}
        for count in (1, 100, 1000):
            print(f"Re-configure with {count} targets")
            flags = (f"-DCOUNT={count}", "-DCUDA_ARCH_GPUS=9.0")
            rivals = {"without": plain, "with the module": audited}
            timed = {name: partial(configure, folder, *flags) for name, folder in rivals.items()}
            added[count] = in_turn(timed, 11)["with the module"]
            if count > 1:
                print(f"  {(added[count] - added[1]) / (count - 1):.2f} ms for each further target")


if __name__ == "__main__":
    main()
