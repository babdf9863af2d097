"""The audit's generator expressions against CMake's own; the cases are in cases/expressions.txt."""

import re

from harness import ROOT

EVALUATOR = ROOT / "cmake" / "CudaArchSelect" / "audit" / "read" / "Genex.cmake"
TEXT = (ROOT / "tests" / "cases" / "expressions.txt").read_text()
CASES = [line.partition(" => ") for line in TEXT.splitlines() if line and line[0] != "#"]


def test_each_gives_what_cmake_gives(project):
    lines = ["project(p CXX CUDA)", "add_executable(app main.cu)"]
    lines += [
        f'include("{EVALUATOR.parents[2]}/Load.cmake")',
        "_cuda_arch_use(audit/read/Genex)",
    ]
    for index, (given, _, expected) in enumerate(CASES):
        text = f"[=[{given.removeprefix('link ')}]=]"
        use = "LINK" if given.startswith("link ") else "CUDA"
        lines += [
            f"_cuda_arch_evaluate(sure maybe {text} Release {use})",
            f'file(WRITE "${{CMAKE_BINARY_DIR}}/{index}.ours" "${{sure}} | ${{maybe}}")',
        ]
        if not expected:
            when = "$<AND:$<COMPILE_LANGUAGE:CUDA>,$<CONFIG:Release>>"
            what = f"OUTPUT {index}.cmakes CONTENT {text}"
            lines.append(f"file(GENERATE {what} CONDITION {when} TARGET app)")
    done = project.write(*lines).configure(
        CMAKE_BUILD_TYPE="Release", CMAKE_CUDA_COMPILER_FORCED="ON"
    )
    assert done.code == 0, done

    ours, theirs = {}, {}
    for index, (given, _, expected) in enumerate(CASES):
        text = (project.binary / f"{index}.ours").read_text()
        ours[given] = text.replace(" | ;", " | ").removesuffix(" | ")
        theirs[given] = expected or (project.binary / f"{index}.cmakes").read_text()
    assert ours == theirs


def test_every_operator_of_the_evaluator_has_a_case():
    source = re.sub(r"#.*", "", EVALUATOR.read_text())
    tests = re.findall(r'name (?:STREQUAL|MATCHES) "([^"]+)"', source)
    words = {word for test in tests for word in re.findall(r"[A-Z][A-Z_]+[A-Z]", test)}
    names = set(re.findall(r"\$<([^:>$]+)", TEXT))
    assert len(words) > 25
    assert not {word for word in words if not any(word in name for name in names)}
