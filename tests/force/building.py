"""Running commands under `cuda-arch build`."""

import re
import shlex
from pathlib import Path

from harness import driver, nvcc, run, tool
from tool.support import must, program

ONLY_86 = {"86-real", "86-virtual"}
# Compiles are slow, so most tests use this in nvcc's place. It prints its arguments.
STAND_IN = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int count, char** words) {
  const char* release = getenv("RELEASE");
  if (count == 2 && !strcmp(words[1], "--version"))
    return printf("Cuda compilation tools, release %s, V1\n", release ? release : "13.0") < 0;
  for (int i = 0; i < count; ++i)
    printf("%s\n", words[i]);
}
"""


def line(*command, gpus=("8.6",), level="13.5"):
    options = [word for gpu in gpus for word in ("--gpu", gpu)]
    return [program(), "build", *options, *(["--driver", level] if level else []), "--", *command]


def under(*command, gpus=("8.6",), level="13.5", cwd=None, **variables):
    env = driver() | {name: str(value) for name, value in variables.items()}
    return run(*line(*command, gpus=gpus, level=level), env=env, cwd=cwd)


def fine(done, *texts):
    assert done.code == 0, str(done)
    assert "[not-covered]" not in done.err, str(done)
    return done.says(*texts)


def faulted(done, *texts):
    assert done.code == 1, str(done)
    return done.says(*texts)


def compile_c(output, text, *flags, compiler="gcc"):
    output = Path(output).absolute()
    output.parent.mkdir(parents=True, exist_ok=True)
    source = output.with_name(f"{output.name}.c")
    source.write_text(text)
    must(tool(compiler), source, "-o", output, *flags)
    return output


def stand_in(path="toolkit/bin/nvcc"):
    return compile_c(path, STAND_IN)


def codes_in(done):
    """What the stand-in was told to build."""
    found = re.findall(r"code=(sm|compute)_(\w+)$", done.out, re.MULTILINE)
    return {f"{number}-{'real' if kind == 'sm' else 'virtual'}" for kind, number in found}


def kernel(path, main=False):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    launch = f"int main() {{ {path.stem}_kernel<<<1, 1>>>(nullptr); }}\n" if main else ""
    path.write_text(f"__global__ void {path.stem}_kernel(int* p) {{ *p = 1; }}\n{launch}")
    return path


def makefile(*rules, folder="."):
    """Each rule is its first line and its command, in which NVCC stands for the real one."""
    text = "".join(f"{head}\n\t@{command}\n" for head, command in rules)
    Path(folder, "Makefile").write_text(text.replace("NVCC", shlex.quote(nvcc())))


def follow_advice(done, start):
    """Pastes the rest of the line that has `start` into a shell."""
    advice = done.err.split(start)[1].splitlines()[0]
    return run(
        "sh", "-c", advice.replace("cuda-arch build", f"{shlex.quote(str(program()))} build")
    )
