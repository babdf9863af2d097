"""What product names and machine files add to a run of the module. Needs no GPU."""

import json
import tempfile
from functools import partial
from pathlib import Path

from timing import MODULE, in_turn, milliseconds

NAMES = "A100;H100;T4;L4;L40S;RTX 4090;Tesla V100;GeForce RTX 3090;RTX A6000;Jetson AGX Orin"
CAPABILITIES = "8.0;9.0;7.5;8.9;7.0;8.6;8.7"  # those of the names


def ask(gpus: str) -> float:
    return milliseconds(
        ["cmake", "-DCUDA_ARCH_TOOLKIT=12.9", f"-DCUDA_ARCH_GPUS={gpus}", "-P", MODULE]
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        files = []
        for index, capability in enumerate((CAPABILITIES.split(";") * 200)[:1000]):
            gpus = [{"name": "GPU", "capability": capability}] * 4
            path = Path(scratch) / f"{index}.json"
            path.write_text(json.dumps({"schema": 1, "driver": {"cuda": "12.9"}, "gpus": gpus}))
            files.append(str(path))
        inputs = {
            "capabilities": CAPABILITIES,
            "10 names": NAMES,
            "100 files": ";".join(files[:100]),
            "1,000 files": ";".join(files),
        }
        added = in_turn({name: partial(ask, gpus) for name, gpus in inputs.items()}, 7)
    print(f"  1,000 files add {added['1,000 files'] / added['100 files']:.1f} times what 100 add")


if __name__ == "__main__":
    main()
