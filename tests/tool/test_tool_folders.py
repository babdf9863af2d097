"""The tool's includes point only to earlier folders."""

import re

from harness import ROOT

TOOL = ROOT / "detect" / "cuda-arch"


def test_includes_point_down():
    listed = re.findall(r"^  (\w+)/\S+\.cpp$", (TOOL / "CMakeLists.txt").read_text(), re.MULTILINE)
    folders = list(dict.fromkeys(listed))
    included = [
        (path, folder, other)
        for folder in folders
        for path in (TOOL / folder).rglob("*.[ch]pp")
        for other in re.findall(r'#include "(\w+)/', path.read_text())
    ]
    assert {"base", "env"} <= {folder for _, folder, _ in included}
    for path, folder, other in included:
        assert folders.index(other) <= folders.index(folder), f"{path} includes {other}/"
