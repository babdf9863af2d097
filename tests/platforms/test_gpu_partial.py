"""Holds the verdicts on partial programs against their launches on a real H100."""

import json

import pytest
from harness import BUILD, run
from tool.partial_programs import PROGRAMS, UNDECIDABLE, link
from tool.support import cuda_arch

NO_KERNEL_IMAGE = 209


def test_verdicts_agree_with_launches_where_the_lists_can_tell(tmp_path):
    gpus = json.loads(run(BUILD / "tests" / "probe", env={}).out)["gpus"]
    if {gpu["capability"] for gpu in gpus} != {"9.0"}:
        pytest.skip("needs a real GPU of compute capability 9.0")
    disagreements = []
    for name, case in PROGRAMS.items():
        app = link(case, tmp_path)
        launch, verdict = run(app, env={}).code, cuda_arch("check", app, env={}).code
        print(f"{name}: the program exits {launch}, and check {verdict}")
        assert launch == (0 if case.runs else NO_KERNEL_IMAGE), name
        if verdict != (1 if launch else 0):
            disagreements.append(name)
    assert disagreements == list(UNDECIDABLE)
