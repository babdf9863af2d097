"""scripts/check_folders.py, which holds the module's folders to their order."""

import runpy

import pytest
from harness import ROOT

problems = runpy.run_path(str(ROOT / "scripts" / "check_folders.py"))["problems"]
LATE = "function(_cuda_arch_late)\nendfunction()\n"
ALWAYS = "function(_cuda_arch_always)\nendfunction()\n"


@pytest.mark.parametrize(
    ("file", "text", "problem"),
    [
        ("entry/A", "_cuda_arch_use(audit/read/Late)\n_cuda_arch_late()", None),
        ("probe/A", "_cuda_arch_use(audit/read/Late)\n_cuda_arch_late()", "in a later folder"),
        ("entry/A", "_cuda_arch_late()", "needs _cuda_arch_use(audit/read/Late)"),
        ("entry/A", "_cuda_arch_always()", None),
        ("probe/A", "_cuda_arch_always()", "in a later folder"),
        ("entry/A", "_cuda_arch_use(audit/Gone)", "does not exist"),
        ("entry/A", "_cuda_arch_gone()", "is not defined"),
        ("entry/A", LATE, "already defined"),
        ("other/A", "", "none of the folders"),
    ],
)
def test_each_fault_is_found(tmp_path, file, text, problem):
    loader = "function(_cuda_arch_use)\nendfunction()\n_cuda_arch_use(audit/Always)\n"
    files = {"Load": loader, "audit/read/Late": LATE, "audit/Always": ALWAYS, file: text}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / f"{name}.cmake").write_text(content)
    assert [problem in line for line in problems(tmp_path)] == [True] * bool(problem)
