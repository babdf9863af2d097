"""Programs for `cuda-arch run` to watch. The log's lines are those of driver 580 on an H100."""

import json
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

from harness import FAKE, driver, environment, tool
from tool.support import cuda_arch, fatbin, must, program

USER = FAKE / "fake_user"
RELAX = "_Z5relaxPfi"
SOUND = "cuda-arch: no kernel failed to load in 1 process.\n"
MORE = (
    ", to get more information when using CUDA Driver APIs use the CU_JIT_ERROR_LOG_BUFFER and"
    " CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES parameters"
)
CALL = 'extern "C" void call(void (*log)(const char*), const char* line) { log(line); }\n'


def h100(*others, cuda="13.0", version="580.178.04", **more):
    return driver("9.0 NVIDIA H100", *others, cuda=cuda, version=version, **more)


def before_575(**more):
    return h100(cuda="12.4", version="550.54.14", libraries=("old_cuda", "nvml"), **more)


def plugin(name, *fatbins, compiler="g++", flags=()):
    """A library that the driver's log can come from. Each fatbin is (target, kernel), as PTX."""
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    section = ".nv_fatb" if name.endswith(".dll") else ".nv_fatbin"
    data = ",".join(str(byte) for each in fatbins for byte in fatbin(*each))
    source = path.with_name("plugin.cpp")
    array = f'[[gnu::used, gnu::section("{section}")]] const unsigned char code[] = {{{data}}};\n'
    source.write_text(CALL + (array if fatbins else ""))
    must(tool(compiler), "-shared", "-fPIC", source, "-o", path, *flags)
    source.unlink()
    return f"open=./{name}"


def stale(name="libstale.so", **more):
    return plugin(name, (120, RELAX), **more)


def fine(name="libfine.so", **more):
    return plugin(name, (80, "fine"), **more)


def said(*lines):
    return [f"say={line}" for line in lines]


def no_code(capability=90):
    return said(
        f"Error handling fatbinary{MORE}",
        "No available relocatable PTX entries for GPU",
        f"No device code available for GPU ISA {capability}",
    )


def returned(error, call):
    return said(f"Returning {error} (CUDA_ERROR) from {call}")


def not_found(kernel=RELAX, error=209):
    line = f"Kernel ({kernel}) cannot be found in library due to compilation error{MORE}"
    return said(line) + returned(error, "cuLibraryGetKernel")


def launch(kernel=RELAX, error=209, capability=90):
    """The first failed launch from a fatbin, with the runtime of CUDA 13."""
    return no_code(capability) + not_found(kernel, error)


LAUNCH_12 = [
    *no_code(),
    *said(f"Failed to find device code due to compilation error{MORE}"),
    *returned(209, "cuLibraryGetModule"),
]
NOISE = said(
    "No CUDA context is current to the calling thread",
    "Returning 201 (CUDA_ERROR_INVALID_CONTEXT) from cuCtxGetDevice_v2",
    'Duplicate entry kernels named "_Z1kv"',
    "Kernel ($__internal_0_$__cuda_sm20_div_u64) cannot be found in library",
    "Kernel (optional) cannot be found in library",
    "Returning 500 (CUDA_ERROR_NOT_FOUND) from cuLibraryGetKernel",
    "Returning 500 (CUDA_ERROR_NOT_FOUND) from cuModuleGetFunction",
    "Returning 2 (CUDA_ERROR_OUT_OF_MEMORY) from cuMemAlloc_v2",
)


def watch(*command, env=None, options=(), code=None):
    """Returns the run, with its JSON as `report`."""
    done = cuda_arch("run", *options, "--json", "run.json", "--", *command, env=env or h100())
    done.report = json.loads(Path("run.json").read_text())
    assert code in (None, done.code), str(done)
    assert done.report["exit_code"] == (done.code if done.code >= 0 else 128 - done.code)
    return done


def play(*steps, **more):
    return watch(USER, "start", *steps, **more)


def blamed(done):
    """The name of the file of each fault, and its kernels."""
    return [(f["path"] and Path(f["path"]).name, f["kernels"]) for f in done.report["faults"]]


@contextmanager
def playing(*steps, env=None, options=()):
    """A run that is under way. A step `await=go` holds it until the block ends."""
    command = [program(), "run", *options, "--", USER, "start", *steps]
    with subprocess.Popen(
        command, env=environment(env or h100()), stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            yield run
        except BaseException:
            run.send_signal(signal.SIGKILL)
            raise
        Path("go").touch()
        run.rest = run.stderr.read()
