"""The module against CMake itself, on seeded random projects; see the `differential` package.

TEST_PROJECTS and TEST_SEED give the count and the first seed, and TEST_MODULE another copy of
CudaArchSelect.cmake to judge. This file also runs as a script, without pytest or a build:

    TEST_PROJECTS=2000 python3 tests/audit/test_differential.py
"""

import os
import shutil
import sys

from differential.campaign import run_campaign

FIRST = int(os.environ.get("TEST_SEED", "1"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("TEST_PROJECTS", "100")))


def test_the_audit_agrees_with_the_generated_commands():
    from harness import nvcc  # it needs pytest, which the script does without

    counts, faulty = run_campaign(nvcc(), SEEDS)
    assert not faulty
    if len(SEEDS) >= 50:
        # Agreement means little unless both answers are common.
        assert min(counts["passed"], counts["refused"]) > len(SEEDS) / 12


if __name__ == "__main__":
    compiler = shutil.which(os.environ.get("CUDACXX") or "nvcc") or sys.exit("nvcc was not found")
    sys.exit(1 if run_campaign(compiler, SEEDS)[1] else 0)
