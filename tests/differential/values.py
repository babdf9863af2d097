"""Random architecture lists and nvcc flags. A flag is a list of words, such as -arch and sm_86."""

GPUS = [75, 80, 86, 86, 89, 90, 90, 100, 103, 120]
WITH_SUFFIX = {90: "a", 100: "af", 103: "af", 120: "af"}
UNBUILDABLE = ["35", "99"]
LOOK_ALIKES = [
    ["-DX=sm_90"],
    ["-DFLAG=-arch=sm_90"],
    ["-D", "ARCH=compute_100"],
    ["-DDIR=a\\\\b"],
    ["-DLAST=a\\\\"],
    ["-DROW=a[0]"],
    ["-DOPEN=["],
    ["-DSHUT=]"],
    ['-DTEXT="a -arch=sm_90"'],
    ["-Xcompiler", "-march=x86-64"],
    ["-Xcompiler=-Wall,-fPIC"],
    ["-Xptxas", "-v"],
    ["-Xptxas", "-arch=sm_90"],
    ["-Xptxas=-arch=sm_90"],
    ["--use_fast_math"],
    ["-lineinfo"],
    ["-Wno-deprecated-gpu-targets"],
]
MISTAKES = [
    ["-code=sm_86"],
    ["-gencode=arch=compute_86,code=sm_80"],
    ["-gencode=arch=compute_80,code=compute_86"],
    ["-gencode=arch=compute_90a,code=sm_90"],
    ["-gencode=arch=sm_86,code=sm_86"],
    ["-gencode=arch=compute_86"],
    ["-gencode=arch=compute_100f,code=sm_100"],
    ["-arch=sm_35"],
]


def quoted(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


class Values:
    """Values for some GPUs. `slips` is how often one is picked without regard to them."""

    def __init__(self, chance, gpus, slips):
        self.chance, self.gpus, self.slips = chance, gpus, slips

    def odds(self, probability):
        return self.chance.random() < probability

    def architecture(self, number, suffixed=0.15):
        suffixes = WITH_SUFFIX.get(number)
        return f"{number}{self.chance.choice(suffixes) if suffixes and self.odds(suffixed) else ''}"

    def entries(self):
        """Numeric entries of a CMake list."""
        pick = self.chance.choice
        if self.odds(self.slips):
            numbers = self.chance.sample(GPUS, pick([1, 1, 2, 3]))
            names = [self.architecture(number, 0.3) for number in numbers]
            names += [pick(UNBUILDABLE)] * self.odds(0.08)
            return [name + pick(["", "-real", "-real", "-virtual"]) for name in names]
        if self.odds(0.25):
            lower = pick([number for number in GPUS if number <= min(self.gpus)])
            return [f"{lower}{pick(['', '', '-virtual'])}"]
        numbers = sorted({*self.gpus, *self.chance.sample(GPUS, pick([0, 0, 1, 2]))})
        return [self.architecture(number) + pick(["", "", "-real"]) for number in numbers]

    def list(self):
        """A value for CMAKE_CUDA_ARCHITECTURES or the target property."""
        if self.odds(0.08):
            return self.chance.choice(["all", "all-major"])
        if self.odds(self.slips / 4):
            return self.chance.choice(["OFF", "OFF", ""])
        return ";".join(self.entries())

    def option(self, short, long, value):
        name = self.chance.choice([short, short, long])
        return [f"{name}={value}"] if self.odds(0.6) else [name, value]

    def flags_for(self, entry, alone):
        """Flags that build about what an entry says. Only the last -arch counts, hence `alone`."""
        name, _, kind = entry.partition("-")
        sass, ptx = f"sm_{name}", f"compute_{name}"
        codes = {"": [sass, ptx], "real": [sass], "virtual": [ptx]}[kind]
        if self.odds(0.5 if alone else self.slips / 2):
            if self.odds(0.85):
                return [self.option("-arch", "--gpu-architecture", codes[0])]
            code = self.option("-code", "--gpu-code", ",".join(codes))
            return [self.option("-arch", "--gpu-architecture", ptx), code]
        if kind == "real" and name in ("86", "89") and self.odds(0.3):
            ptx = "compute_80"
        together = self.chance.choice(["[{}]", '"{}"']).format(",".join(codes))
        values = codes if self.odds(0.5) else [together]
        return [self.option("-gencode", "--generate-code", f"arch={ptx},code={v}") for v in values]

    def flags(self, tame=False):
        """Some flags. `tame` leaves out those that only a shell's quoting could carry."""
        if self.odds(0.04):
            flags = [[f"-arch={self.chance.choice(['all', 'all-major'])}"]]
        else:
            entries = self.entries()
            flags = [flag for e in entries for flag in self.flags_for(e, len(entries) == 1)]
        extra = [self.chance.choice(MISTAKES)] * self.odds(self.slips / 8)
        extra += [self.chance.choice(flags)] * self.odds(0.08)
        extra += [self.chance.choice(LOOK_ALIKES)] * (not tame and self.odds(0.4))
        for flag in extra:
            flags.insert(self.chance.randint(0, len(flags)), flag)
        return flags
