"""Inputs of any size for interfaces.py. Each function makes `count` of something in `folder`."""

import json
import random
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

from timing import write_project

CAPABILITIES = ["7.5", "8.0", "8.6", "8.9", "9.0", "10.0", "10.3", "12.0", "12.1"]
PRODUCTS = ["A100", "H100", "T4", "L4", "l40s", "4090", "A6000", "3090ti", "RTX 5080", "A10"]

# Starts the driver, after loading a library if one is named. The runtime's functions are empty, so
# that the library needs no runtime.
STARTER = """#include <dlfcn.h>
extern "C" {
void __cudaRegisterFatBinary() {}
void __cudaRegisterFatBinaryEnd() {}
void __cudaRegisterFunction() {}
void __cudaUnregisterFatBinary() {}
}
int main(int count, char** words) {
  if (count > 1 && !dlopen(words[1], RTLD_LAZY)) return 1;
  return ((int (*)(int))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit"))(0);
}"""


def capabilities(count: int) -> list[str]:
    return [CAPABILITIES[index % len(CAPABILITIES)] for index in range(count)]


def typed_names(count: int) -> list[str]:
    """No two alike, so that no answer can be reused."""
    return [f"{index // 10 + 1}x {PRODUCTS[index % 10]}" for index in range(count)]


def nodes(count: int) -> list[str]:
    gpus = [[{"name": "GPU", "capability": each}] * 8 for each in capabilities(count)]
    return [
        json.dumps({"schema": 1, "host": f"n{index}", "driver": {"cuda": "13.0"}, "gpus": each})
        for index, each in enumerate(gpus)
    ]


def text_file(path: Path, lines: list[str]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([*lines, ""]))
    return path


def paste(folder: Path, count: int) -> Path:
    names = ["Tesla T4", "NVIDIA A100-SXM4-80GB", "NVIDIA H100 80GB HBM3", "NVIDIA L40S"]
    lines = [f"GPU {i % 8}: {names[i // 8 % 4]} (UUID: GPU-{i:08x})" for i in range(count)]
    return text_file(folder / "paste.txt", lines)


def project(folder: Path, count: int, each: str) -> Path:
    """Libraries in folders of their own, which link earlier ones. Half have a CUDA source beside
    their ten others, and those get the line `each`."""
    choose = random.Random(count)
    lines = ["project(app CXX CUDA)", *(f"add_subdirectory(d{index})" for index in range(count))]
    write_project(folder, lines)
    for index in range(count):
        sources = [f"s{number}.cpp" for number in range(10)] + ["k.cu"] * (index % 2)
        for source in sources:
            text_file(folder / f"d{index}" / source, [])
        linked = [f"lib{other}" for other in choose.sample(range(index), min(index, 2))]
        lines = [
            f"set(name lib{index})",
            f"add_library(${{name}} SHARED {' '.join(sources)})",
            f"target_link_libraries(${{name}} PUBLIC {' '.join(linked)})",
            "target_compile_options(${name} PUBLIC $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)",
        ]
        text_file(folder / f"d{index}" / "CMakeLists.txt", lines + [each] * (index % 2))
    return folder


class Binaries:
    """Made of one object with ten kernels, built by nvcc for 8.0 and 9.0."""

    def __init__(self, folder: Path) -> None:
        kernels = [f"__global__ void k{n}(float* p) {{ *p = sinf(*p) * {n}; }}" for n in range(10)]
        source = text_file(folder / "k.cu", kernels)
        self.object, self.library = folder / "k.o", folder / "libk.so"
        flags = [f"-gencode=arch=compute_{each},code=sm_{each}" for each in (80, 90)]
        subprocess.run(
            ["nvcc", "-c", "-Xcompiler=-fPIC", *flags, source, "-o", self.object], check=True
        )
        self.link(self.library, self.object)
        self.starter = folder / "starter"
        source = text_file(folder / "starter.cpp", [STARTER])
        subprocess.run(["g++", source, "-rdynamic", "-ldl", "-o", self.starter], check=True)

    @staticmethod
    def link(output: Path, *inputs: str | Path) -> Path:
        flags = "-Wl,--allow-multiple-definition,--no-as-needed"
        subprocess.run(["g++", "-shared", flags, "-o", output, *inputs], check=True)
        return output

    def libraries(self, folder: Path, count: int) -> Path:
        for index in range(count):
            shutil.copy(self.library, folder / f"libk{index}.so")
        return folder

    def fatbins(self, folder: Path, count: int) -> Path:
        return self.link(folder / "libbig.so", *[self.object] * count)

    def needing(self, folder: Path, count: int) -> Path:
        names = [f"-l:{path.name}" for path in self.libraries(folder, count).iterdir()]
        return self.link(folder / "libtop.so", f"-L{folder}", "-Wl,-rpath,$ORIGIN", *names)

    def static_archive(self, folder: Path, count: int) -> Path:
        subprocess.run(["ar", "qc", folder / "libk.a", *[self.object] * count], check=True)
        return folder / "libk.a"

    def wheel(self, folder: Path, count: int) -> Path:
        with zipfile.ZipFile(folder / "k.whl", "w", zipfile.ZIP_DEFLATED) as archive:
            for index in range(count):
                archive.write(self.library, f"k/libk{index}.so")
                for number in range(10):
                    archive.writestr(f"k/m{index}_{number}.py", "import k\n" * 500)
        return folder / "k.whl"

    def tar(self, folder: Path, count: int) -> Path:
        with tarfile.open(folder / "k.tgz", "w:gz") as archive:
            for index in range(count):
                archive.add(self.library, f"k/libk{index}.so")
        return folder / "k.tgz"

    def environment(self, folder: Path, count: int) -> Path:
        """Packages of 50 files that each require the one before. Every fifth has a library."""
        site = folder / "lib" / "python3.12" / "site-packages"
        for index in range(count):
            files = [f"p{index}/m{number}.py" for number in range(50)]
            for name in files:
                text_file(site / name, [])
            if index % 5 == 0:
                files.append(f"p{index}/libk{index}.so")
                shutil.copy(self.library, site / files[-1])
            info = site / f"p{index}-1.0.dist-info"
            text_file(info / "RECORD", [f"{name},," for name in files])
            headers = [f"Name: p{index}", "Version: 1.0", f"Requires-Dist: p{index - 1}"]
            text_file(info / "METADATA", headers)
        return folder
