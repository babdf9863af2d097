"""What cuda_arch_verify adds to a configure and to a link of many objects. Needs no GPU."""

import argparse
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from timing import MODULE, configure, cpu_time, in_turn, milliseconds, write_project

GPUS = ["7.5", "8.0", "8.6", "8.9", "9.0", "10.0", "10.3", "12.0", "12.1"]


def compile_object(path: Path, *flags: str) -> None:
    source = path.with_suffix(".cu")
    source.write_text(f"__global__ void {path.stem}(int* p) {{ *p = 1; }}\n")
    subprocess.run(["nvcc", *flags, "-c", source, "-o", path], check=True)


def project(folder: Path, objects: int, verified: bool) -> Path:
    """That many objects with a kernel each, and an archive with a name of NVIDIA's."""
    archive = folder.parent / "libcublas_static.a"
    lines = [
        f'include("{MODULE}")',
        "project(app CUDA)",
        "file(GLOB objects *.o)",
        "add_executable(app main.cu ${objects})",
        "target_link_options(app PRIVATE LINKER:--allow-multiple-definition)",  # they are copies
        f'target_link_libraries(app -Wl,--whole-archive "{archive}" -Wl,--no-whole-archive)',
    ]
    write_project(folder, lines + ["cuda_arch_verify(app)"] * verified)
    for index in range(objects):
        shutil.copy(folder.parent / "own.o", folder / f"{index}.o")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", required=True, type=Path)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    tool = options.tool.resolve()

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        compile_object(scratch / "own.o", "-arch=all-major")
        compile_object(scratch / "vendor.o", "-gencode=arch=compute_90a,code=sm_90a")
        subprocess.run(["ar", "rc", "libcublas_static.a", "vendor.o"], cwd=scratch, check=True)

        def configured(folder: Path, gpus: int) -> float:
            flags = [f"-DCUDA_ARCH_TOOL={tool}", f"-DCUDA_ARCH_GPUS={','.join(GPUS[:gpus])}"]
            return cpu_time(partial(configure, folder, *flags))

        for objects in (1000, 4000):
            print(f"CPU time of a re-configure with {objects} objects and {len(GPUS)} GPUs")
            plain = project(scratch / f"plain{objects}", objects, False)
            verified = project(scratch / f"verified{objects}", objects, True)
            rivals = {"without": plain, "with cuda_arch_verify": verified}
            in_turn(
                {k: partial(configured, v, len(GPUS)) for k, v in rivals.items()}, options.rounds
            )

        folder = scratch / "verified1000"
        build = folder / "build"
        plan = build / "CMakeFiles" / "CudaArchSelect" / "verify-app-.txt"
        script = MODULE.with_suffix("") / "commands" / "VerifyRun.cmake"
        for gpus in (1, 3, len(GPUS)):
            print(f"CPU time after a link of 1,000 objects, for {gpus} of the GPUs")
            configured(folder, gpus)
            milliseconds(["cmake", "--build", build])
            named = [word for gpu in GPUS[:gpus] for word in ("--gpu", gpu)]
            commands: dict[str, list[str | Path]] = {
                "cuda-arch check": [tool, "check", build / "app", *named],
                "cuda_arch_verify": ["cmake", f"-Dtool={tool}", f"-Dplan={plan}", "-P", script],
            }
            timed = {k: partial(cpu_time, partial(milliseconds, v)) for k, v in commands.items()}
            in_turn(timed, options.rounds)


if __name__ == "__main__":
    main()
