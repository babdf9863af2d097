"""Checks that the module's calls go only to earlier folders, and to files that are loaded."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

MODULE = Path(__file__).resolve().parent.parent / "cmake" / "CudaArchSelect"
FOLDERS = [
    "support", "settings", "architectures", "declared", "probe", "choose", "explain", "toolkit",
    "decision", "force", "audit", "commands", "entry",
]  # fmt: skip
LOADER = "Load"


def named_in(text: str) -> list[str]:
    return " ".join(re.findall(r"^ *_cuda_arch_use\(([^)]*)\)", text, re.MULTILINE)).split()


def problems(module: Path) -> Iterator[str]:
    texts = {
        path.relative_to(module).with_suffix("").as_posix(): path.read_text()
        for path in sorted(module.rglob("*.cmake"))
    }
    homes: dict[str, str] = {}
    for file, text in texts.items():
        for name in re.findall(r"^(?:function|macro)\((\w+)", text, re.MULTILINE):
            if homes.setdefault(name, file) != file:
                yield f"{file}: {name} is already defined in {homes[name]}"
    always = [LOADER, *named_in(texts.pop(LOADER))]
    for file, text in texts.items():
        folder = file.split("/")[0]
        if folder not in FOLDERS:
            yield f"{file}: it is in none of the folders " + ", ".join(FOLDERS)
            continue
        earlier = [LOADER, *FOLDERS[: FOLDERS.index(folder) + 1]]
        used = named_in(text)
        for other in used:
            if other not in homes.values():
                yield f"{file}: {other} does not exist"
        for name in sorted(set(re.findall(r"^ *(_cuda_arch_\w+)\(", text, re.MULTILINE))):
            if name not in homes:
                yield f"{file}: {name} is not defined"
            elif homes[name].split("/")[0] not in earlier:
                yield f"{file}: {name} is in a later folder"
            elif homes[name] not in (file, *always, *used):
                yield f"{file}: {name} needs _cuda_arch_use({homes[name]})"


if __name__ == "__main__":
    sys.exit("\n".join(problems(MODULE)) or None)
