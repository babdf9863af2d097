"""CPU time of every command and setting, as users call it, on an input of the usual size and on
one ten times that. Prints a Markdown table. Needs nvcc 13.0, Ninja, and a GPU of 8.0 to 9.0, or
the tests' fake driver."""

import argparse
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import inputs
from timing import MODULE

Command = Sequence[str | Path]


class Case(NamedTuple):
    name: str
    unit: str  # "" if it has no input
    usual: int
    # Makes the input in a folder. Gives the command, or that and another whose time is taken off.
    make: Callable[[Path, int], list[Command]]
    exit_code: int = 0


def script(*settings: str) -> list[Command]:
    flags = [f"-D{'' if s.startswith('CMAKE') else 'CUDA_ARCH_'}{s}" for s in settings]
    return [["cmake", *flags, "-P", MODULE]]


def script_cases() -> Iterator[Case]:
    def declared(count: int) -> str:
        return "GPUS=" + ";".join(inputs.capabilities(count))

    def setting(text: str, code: int = 0) -> Case:
        return Case(f"script, `{text}`", "GPUs", 4, lambda _, n: script(declared(n), text), code)

    def files(folder: Path, count: int) -> list[Command]:
        nodes = enumerate(inputs.nodes(count))
        paths = [str(inputs.text_file(folder / f"{i}.json", [node])) for i, node in nodes]
        return script("GPUS=" + ";".join(paths))

    def one_file(folder: Path, count: int) -> list[Command]:
        return script(f"GPUS={inputs.text_file(folder / 'all.json', inputs.nodes(count))}")

    def names(_: Path, count: int) -> list[Command]:
        return script("GPUS=" + ";".join(inputs.typed_names(count)))

    def typed_list(_: Path, count: int) -> list[Command]:
        entries = [each + "+PTX" for each in inputs.capabilities(count)]
        return script("CMAKE_CUDA_ARCHITECTURES=" + " ".join(entries))

    yield Case("script, detecting", "", 1, lambda *_: script())
    others = "POLICY=portable DRIVER=580 MINIMUM=7.5 VARIANT=specific EMBED_PTX=ALL CHECK=warn"
    yield from map(setting, [*others.split(), "TOOLKIT=13.0", "TOOLKIT=auto"])
    for name in ("plain", "nvcc", "clang", "torch", "msbuild", "json", "compiler"):
        yield setting(f"FORMAT={name}")
    yield Case("script, `FORMAT=machine`", "", 1, lambda *_: script("FORMAT=machine"))
    yield setting("DRIVER=470", code=1)
    yield Case("script, a list", "entries", 6, typed_list)
    yield Case("script, loose names", "names", 10, names)
    yield Case("script, an unknown name", "", 1, lambda *_: script("GPUS=RTX 9999"), 1)
    yield Case("script, machine files", "files", 10, files)
    yield Case("script, one machine file", "nodes", 100, one_file)


def project_cases(tool: Path) -> Iterator[Case]:
    def case(name: str, line: str, *flags: str, plain: bool = True) -> Case:
        def make(folder: Path, count: int) -> list[Command]:
            ours = inputs.project(folder / "with", count, line)
            base = inputs.project(folder / "without", count, line if plain else "")
            module = [f"-DCMAKE_PROJECT_INCLUDE_BEFORE={MODULE}", f"-DCUDA_ARCH_TOOL={tool}"]
            return [
                ["cmake", "-GNinja", "-S", ours, "-B", ours / "b", *module, *flags],
                ["cmake", "-GNinja", "-S", base, "-B", base / "b"],
            ]

        return Case(f"added to a re-configure{name}", "targets", 30, make)

    wrong = "set_property(TARGET ${name} PROPERTY CUDA_ARCHITECTURES 121)"
    custom = "add_custom_command(OUTPUT k.ptx COMMAND ${CMAKE_CUDA_COMPILER} -ptx k.cu)"
    yield case("", "")
    yield case(", `FORCE`", wrong, "-DCUDA_ARCH_FORCE=ON")
    yield case(", wrong targets", wrong, "-DCUDA_ARCH_CHECK=warn")
    yield case(", custom commands", custom)
    yield case(", `cuda_arch_target`", "cuda_arch_target(${name} MINIMUM 8.0)", plain=False)
    yield case(", `cuda_arch_format`", "cuda_arch_format(flags nvcc)", plain=False)
    yield case(", `cuda_arch_verify`", "cuda_arch_verify(${name})", plain=False)
    yield case(", `cuda_arch_guard`", "cuda_arch_guard(${name})", plain=False)


def tool_cases(tool: Path, made: inputs.Binaries) -> Iterator[Case]:
    def case(words: str, unit: str, make: Callable[[Path, int], Path], code: int = 0) -> Case:
        return Case(
            f"`{words}`", unit, 100, lambda f, n: [[tool, *words.split(), make(f, n)]], code
        )

    yield Case("`module`", "", 1, lambda *_: [[tool, "module"]])
    yield Case("`detect`", "", 1, lambda *_: [[tool, "detect"]])
    yield case("detect --machine", "pasted GPUs", inputs.paste)
    for words in ("inspect", "check --gpu H100", "coverage"):
        yield case(words, "libraries", made.libraries)
        yield case(f"{words} --json", "libraries", made.libraries)
    yield case("check --gpu Blackwell", "failing libraries", made.libraries, 1)
    yield case(
        "check --gpu H100 --strict --require-code --exclude *7*", "libraries", made.libraries
    )
    yield case("check --gpu H100", "fatbins in a library", made.fatbins)
    yield case("check --gpu Blackwell", "failing fatbins", made.fatbins, 1)
    yield case("coverage", "fatbins in a library", made.fatbins)
    yield case("check --gpu H100", "needed libraries", made.needing)
    yield case("check --gpu H100", "objects in a `.a`", made.static_archive)
    yield case("check --gpu H100", "libraries in a wheel", made.wheel)
    yield case("check --gpu H100", "libraries in a `.tgz`", made.tar)
    yield case("env --gpu H100", "packages", made.environment)
    yield case("env --gpu Blackwell", "packages, a fifth failing", made.environment, 1)


def child_cases(tool: Path, made: inputs.Binaries) -> Iterator[Case]:
    def case(word: str, unit: str, usual: int, line: Callable[[Path, int], str]) -> Case:
        def make(folder: Path, count: int) -> list[Command]:
            inside: Command = ["env", "-C", folder]
            shell = ["sh", "-ec", line(folder, count)]
            return [[*inside, tool, word, "--", *shell], [*inside, *shell]]

        return Case(f"added by `{word}`", unit, usual, make)

    def repeated(command: str) -> Callable[[Path, int], str]:
        return lambda _, count: f"for i in $(seq {count}); do {command}; done"

    def loading(folder: Path, count: int) -> str:
        return f"{made.starter} {made.needing(folder, count)}"

    dry_run = f"nvcc --dryrun -arch=sm_75 -c {made.object.with_suffix('.cu')}"
    yield case("build", "nvcc calls", 20, repeated(dry_run))
    yield case("build", "libraries written", 100, repeated(f"cp {made.library} lib$i.so"))
    yield case("run", "processes", 10, repeated(str(made.starter)))
    yield case("run", "loaded libraries", 100, loading)


def cpu_milliseconds(command: Command, exit_code: int) -> float:
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) != exit_code:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return (usage.ru_utime + usage.ru_stime) * 1000


def measure(case: Case, count: int, rounds: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        commands = case.make(Path(folder), count)
        _, *times = (  # the first round configures, and warms the caches
            [cpu_milliseconds(command, case.exit_code) for command in commands]
            for _ in range(rounds + 1)
        )
    own = statistics.median(first - sum(rest) for first, *rest in times)
    if len(commands) == 1:
        return f"{own:,.0f}"
    return f"{own:,.0f} to {statistics.median(base for _, base in times):,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", required=True, type=Path, help="an installed release build")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", default="", help="the cases whose name holds this text")
    options = parser.parse_args()
    tool = options.tool.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        made = inputs.Binaries(Path(scratch))
        print("| Call | Usual input | ms | Ten times that, ms |\n|---|---|---|---|")
        cases = [*script_cases(), *project_cases(tool)]
        for case in [*cases, *tool_cases(tool, made), *child_cases(tool, made)]:
            if options.only in case.name:
                usual = measure(case, case.usual, options.rounds)
                large = measure(case, case.usual * 10, options.rounds) if case.unit else ""
                size = f"{case.usual} {case.unit}" if case.unit else ""
                print(f"| {case.name} | {size} | {usual} | {large} |", flush=True)


if __name__ == "__main__":
    main()
