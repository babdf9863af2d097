"""Programs of which only a part loads on an H100, and what each does there."""

from dataclasses import dataclass

from harness import nvcc
from tool.support import gencode, must, program

WIDE = "75 80 90 100"


@dataclass(frozen=True)
class Part:
    """An object with one kernel, as SASS for the targets."""

    targets: str
    called: bool = True
    compressed: bool = False


def spare(targets, **more):
    return Part(targets, called=False, **more)


@dataclass
class Program:
    parts: list[Part]  # in the order of linking
    passes: bool

    @property
    def runs(self):
        return all("90" in part.targets for part in self.parts if part.called)


VENDOR = [Part(WIDE, compressed=True), spare("80", compressed=True)]
DECIDED = {
    "a stale object": Program([Part("90"), Part("80")], passes=False),
    "a stale object that is linked first": Program([Part("80"), Part("90")], passes=False),
    "an object from a shorter list": Program([Part("80 90"), Part("80")], passes=False),
    "an object for another, newer GPU": Program([Part("90"), Part("100")], passes=False),
    "extra kernels for newer GPUs": Program([Part("90 100"), spare("100")], passes=True),
    "old kernels with a successor": Program([Part("80 90"), spare("80"), Part("90")], passes=True),
    "specific kernels first": Program([spare("100a"), Part("90")], passes=True),
    "a vendor that picks by GPU": Program([Part("90"), *VENDOR], passes=True),
    "only the vendor's code loads": Program([Part("80"), *VENDOR], passes=False),
    "stale before a vendor": Program([Part("90"), Part("80"), *VENDOR], passes=False),
    "stale after a vendor": Program([Part("90"), *VENDOR, Part("80")], passes=False),
}
# Each has the same lists as a program that does the opposite. The manual names them.
UNDECIDABLE = {
    "stale, for the newer GPUs of the list": Program([Part("90 100"), Part("100")], passes=True),
    "a stale specific object": Program([Part("100a"), Part("90")], passes=True),
    "an object for each GPU": Program([spare("80"), Part("90")], passes=False),
    "old kernels without a successor": Program([Part("80 90"), spare("80")], passes=False),
}
PROGRAMS = DECIDED | UNDECIDABLE

SOURCE = """__global__ void {name}(int* p) {{ *p = 1; }}
int run_{name}(int* p) {{ {name}<<<1, 1>>>(p); return cudaGetLastError(); }}
"""


def compiled(part, folder):
    """The name of its kernel, whose object is made once."""
    name = f"k{part.targets.replace(' ', '_')}{'_packed' * part.compressed}"
    if not (folder / f"{name}.o").exists():
        (folder / f"{name}.cu").write_text(SOURCE.format(name=name))
        codes = gencode(";".join(f"{target}-real" for target in part.targets.split()))
        packing = ["-Xfatbin=-compress-all"] * part.compressed
        must(nvcc(), "-c", f"{name}.cu", *codes, *packing, cwd=folder)
    return name


def link(case, folder):
    """The program exits with the first error of a launch."""
    program()
    names = [compiled(part, folder) for part in case.parts]
    calls = [
        f"int run_{name}(int*); if (!error) error = run_{name}(p);"
        for name, part in zip(names, case.parts, strict=True)
        if part.called
    ]
    lines = ['extern "C" int cudaMalloc(int**, unsigned long);', "int main() {", "int* p;"]
    lines += ["int error = cudaMalloc(&p, 4);", *calls, "return error; }"]
    (folder / "main.cpp").write_text("\n".join(lines))
    objects = [f"{name}.o" for name in names]
    must(nvcc(), "--no-device-link", "main.cpp", *objects, "-o", "app", cwd=folder)
    return folder / "app"
