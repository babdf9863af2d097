"""Making Python environments for cuda-arch env to read."""

import json
import struct
import tempfile
from pathlib import Path

from harness import driver, tool
from tool.support import cuda_arch, fatbin, must

SITE = "lib/python3.12/site-packages"
GOOD, BAD = fatbin(80), fatbin(100)  # on an H100
NO_ENVIRONMENT = dict.fromkeys(
    [
        "VIRTUAL_ENV",
        "CONDA_PREFIX",
        "PYTHONPATH",
        "PYTHONUSERBASE",
        "CUDA_HOME",
        "CUDA_PATH",
        "BNB_CUDA_VERSION",
    ],
    "",
)


def write(folder, files):
    for name, data in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data if isinstance(data, bytes) else data.encode())


def install(name, files, version="1.0", site=f"e/{SITE}", headers="", **more):
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    write(site, files)
    write(f"{site}/{info}", {"METADATA": f"Name: {name}\nVersion: {version}\n{headers}"} | more)
    record = "".join(f"{path},,{len(data)}\n" for path, data in files.items())
    write(f"{site}/{info}", {"RECORD": record})


def conda_install(name, files, version="1.0"):
    record = {"name": name, "version": version, "files": list(files), "paths_data": {"paths": [{}]}}
    write("e", files | {f"conda-meta/{name}-{version}-h0_0.json": json.dumps(record)})


def env(*arguments, **variables):
    return cuda_arch("env", *arguments, env=driver("9.0", **NO_ENVIRONMENT | variables))


def standings(*arguments, code, **variables):
    done = env(*arguments, "--json", **variables)
    assert done.code == code, str(done)
    return {p["name"]: p["verdicts"][0]["verdict"] for p in json.loads(done.out)["packages"]}


def requires(*requirements):
    return "".join(f"Requires-Dist: {each}\n" for each in requirements)


def for_cuda_13(target):
    """As fatbin(), whose PTX is that of CUDA 12."""
    return fatbin(target).replace(struct.pack("<HI", 8, target), struct.pack("<HI", 9, target))


def library(code=b"", *needed, flags=()):
    """A shared library with these fatbins, which needs libraries of these names."""
    with tempfile.TemporaryDirectory() as folder:
        section = f'.section .nv_fatbin,"a"\n.byte {",".join(map(str, code))}\n'
        write(folder, {"a.s": section if code else "", "empty.s": ""})
        link = [tool("gcc"), "-nostdlib", "-shared", "-Wl,-z,noexecstack,--no-as-needed"]
        for name in needed:
            must(*link, "empty.s", f"-Wl,-soname,{name}", "-o", name, cwd=folder)
        must(*link, "a.s", *[f"./{name}" for name in needed], *flags, "-o", "out", cwd=folder)
        return Path(folder, "out").read_bytes()


def torch(main, version="2.16.0", cuda="13.0", **more):
    files = {"torch/lib/libtorch_cuda.so": main, "torch/version.py": f"cuda: str = '{cuda}'\n"}
    install("torch", files, version, **more)
