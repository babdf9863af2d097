"""The wrapper of CUDA_ARCH_FORCE as a program, held against nvcc and cuobjdump."""

import random
import re
import shlex
import shutil
import signal

import pytest
from architectures.test_flags import CASES, Command, random_command
from differential.oracle import dry_run
from harness import BUILD, CMAKE, KERNEL, MAIN, ROOT, expand, images, run, tool, toolkit

WRAPPER = BUILD / "tests" / "wrapper"
GUARD = "#if __CUDA_ARCH__ >= 900\n*p = 1;\n#endif\n"
BLEND = f"__global__ void blend(int* p) {{\n{GUARD}}}\n"


def option(entries, *more):
    return "-D_CUDA_ARCH_LIST=" + "+".join(
        [*sorted(expand(entries)), "103:100f", "121:120f", *more]
    )


def forced(folder, entries, line, version="13.0", before=(), env=None):
    command = [WRAPPER, option(*entries.split("+")), *before, toolkit(version), *shlex.split(line)]
    return run(*command, cwd=folder, env=env)


@pytest.mark.parametrize("entries", ["86", "80-real;90;103", "90a-real;100;121-virtual"])
def test_nvcc_builds_what_the_audit_expects(entries, tmp_path):
    compiler = toolkit("13.0")
    chance = random.Random(entries)
    commands = [*map(Command.of, CASES), *(random_command("13.0", chance) for _ in range(100))]
    commands = [c for c in commands if all(w.count("[") == w.count("]") for w in c.words)]
    lines = [f'include("{ROOT}/tests/functions/ForceFlags.cmake")']
    for c in commands:
        values = [";".join(sorted(expand(entries))), c.entries, "\n".join(c.words), c.output]
        lines.append(f"_cuda_arch_print_forced({' '.join(f'[==[{v}]==]' for v in values)})")
    (tmp_path / "forced.cmake").write_text("\n".join(lines))
    answers = run(CMAKE, "-P", tmp_path / "forced.cmake").quiet().out
    forced = (WRAPPER, option(entries), compiler)
    for command, answer in zip(commands, re.findall("-- (.*)", answers), strict=True):
        words = command.nvcc_words()
        code, error = dry_run(forced, words)
        if answer == "alone":
            assert (code, error) == dry_run(compiler, words), shlex.join(words)
        elif "Don't know what to do with" not in error:  # a stray word, which the audit refuses
            # An lto_ image counts as SASS, and PTX alone gets one too.
            lto = re.search("lto", " ".join(words)) and command.output in ("object", "fatbin")
            more = {entry.replace("virtual", "real") for entry in expand(answer) if lto}
            assert code == expand(answer) | more, f"{shlex.join(words)}\n{error}"


def test_all_else_passes_through(tmp_path):
    real = tmp_path / "the real one"
    real.write_text('#!/bin/sh\nprintf "<%s>" "$@"\necho "$NVCC_APPEND_FLAGS" >&2\neval "$END"\n')
    real.chmod(0o755)
    start = [WRAPPER, real, option("86-real")]
    env = {"END": "exit 42", "NVCC_APPEND_FLAGS": "-G -arch=sm_50"}
    done = run(*start, "a b", "", "-arch=sm_35", '-DA="\\\n$', env=env)
    assert done.out == '<a b><><-DA="\\\n$><--generate-code=arch=compute_86,code=sm_86>'
    assert (done.code, done.err) == (42, "-G \n")
    assert run(WRAPPER, real, "-arch=sm_35", env=env).out == "<-arch=sm_35>"
    assert run(*start, env={"END": "kill -TERM $$"}).code == -signal.SIGTERM
    assert run("sh", "-c", 'echo input | "$@"', "", *start, env={"END": "cat"}).out.endswith(
        "input\n"
    )
    real.unlink()
    assert run(*start).says("[not-forced]", str(real)).code == 127


@pytest.mark.parametrize(
    ("entries", "lines", "code"),
    [
        (
            "86",
            ["-dlto -arch=sm_80 -dc k.cu", "-dlto -arch=sm_80 -dlink -fatbin k.o -o out"],
            "86-real",
        ),
        ("86-real;89-real", ["-dlto -arch=sm_80 -x cu k.cpp -o out"], "86-real;89-real"),
        ("90;120", ["-arch=sm_90a -c k.cu -o out"], "90a-real;90-virtual"),
        ("86", ["-arch=sm_80 -cubin k.cu", "-arch=sm_80 -fatbin k.cubin -o out"], "86-real"),
        ("86", ["-arch=sm_75 -fatbin shipped.cubin -o out"], "75-real"),
        ("86", ["""-optf '"o,1.rsp"' -c k.cu -o out"""], "86"),
    ],
)
def test_commands_that_take_one_form_only(tmp_path, entries, lines, code):
    for name in ("k.cu", "k.cpp"):
        (tmp_path / name).write_text(MAIN)
    (tmp_path / "o,1.rsp").write_text("-arch=sm_75")
    run(
        toolkit("12.9"), "-arch=sm_75", "-cubin", "k.cu", "-o", "shipped.cubin", cwd=tmp_path
    ).quiet()
    for line in lines:
        forced(tmp_path, entries, line, "12.9").quiet()
    assert images(tmp_path / "out") == expand(code)


@pytest.mark.parametrize(
    ("line", "step"),
    [
        ("-ltoir -gencode arch=compute_80,code=lto_80", "cicc.* -arch compute_86 .*-lto"),
        ("-ltoir -dlto -arch=sm_80", "cicc.* -arch compute_86 .*-lto"),
        ("-std=c++20 -enable-tile -tilecubin -arch=sm_80", "tileiras.* -arch=sm_86"),
        ("-std=c++20 -enable-tile -tilebc -arch=sm_80", "cicc.* -arch compute_86"),
    ],
)
def test_outputs_for_one_architecture(tmp_path, line, step):
    done = forced(tmp_path, "86;89", f"--dryrun {line} k.cu", "13.5")
    assert re.search(step, done.err), str(done)
    assert not re.search("_8[09]", done.err)


@pytest.mark.parametrize(
    ("entries", "line", "version"),
    [
        ("86", "-arch=sm_90 -c k.cu -o k.o", "13.0"),
        ("86", "-arch=sm_90 -G -dc k.cu -o k.o -MD -MF k.d -Werror all-warnings", "13.0"),
        ("86", "-arch=sm_90 -c k.cu", "13.0"),
        ("86", "-arch=sm_90 -ptx k.cu -o k.o --keep", "13.0"),
        ("86", "-arch=lto_90 -dc k.cu -o k.o", "12.9"),
        ("86;90", "-optf flags -c -x cu k.cu -o k.o", "13.0"),
        ("86", "-gencode arch=compute_120,code=sm_120 -c k.cu -o k.o", "12.4"),
    ],
)
def test_an_emptied_kernel_stops_the_compile(tmp_path, entries, line, version):
    (tmp_path / "flags").write_text("-arch=sm_90 -O2")
    (tmp_path / "k.cu").write_text(
        f"{KERNEL}{BLEND}__global__ void idle() {{}}\n"
        f"__device__ __noinline__ void step(int* p) {{\n{GUARD}}}\n"
        "namespace { template <int> __global__ void hidden(int* p) {\n"
        "__syncthreads(); step(p); } }\n"
        "#include <cassert>\nstruct Made { int n; __device__ Made() : n(1) {} };\n"
        f"__global__ void checked(int* p) {{ Made made; assert(p);\n{GUARD}}}\n"
        "void launch() { hidden<1><<<1, 1>>>(nullptr); }\n"
    )
    done = forced(tmp_path, entries, line, version)
    done.says("[not-covered]", "built for 86", "blend(int*)", "hidden<1>", "-DCUDA_ARCH_CHECK=warn")
    assert (done.code, done.err.count("Kernel ")) == (1, 3)
    assert not (tmp_path / "k.o").exists()


def test_an_emptied_kernel_may_be_a_warning(tmp_path):
    (tmp_path / "k.cu").write_text(BLEND)
    done = forced(tmp_path, "86+warn", "-arch=sm_90 -c k.cu -o k.o")
    assert done.says("Warning", "has a body for 90", "blend").code == 0
    assert images(tmp_path / "k.o") == expand("86")


def test_a_cached_object_is_checked_too(tmp_path):
    (tmp_path / "k.cu").write_text(BLEND)
    env = {"CCACHE_DIR": str(tmp_path / "store")}
    for asked, code in (("86", 0), ("90", 1)):
        line = f"-arch=sm_{asked} -c k.cu -o k.o"
        assert forced(tmp_path, "86", line, before=[tool("ccache")], env=env).code == code
    run("ccache", "--print-stats", env=env).says("direct_cache_hit 1")


def counting(folder):
    """A launcher that notes each command, and the file that it notes them in."""
    log = folder / "log"
    return ["sh", "-c", f'echo "$*" >> "{log}"; exec "$@"', "sh"], log


@pytest.mark.parametrize(
    ("asked", "body", "compiles"),
    [
        ("-arch=sm_90", "#if __CUDA_ARCH__ >= 900\n*p = 1;\n#else\n*p = 2;\n#endif\n", 1),
        ("-arch=sm_90", "#if __CUDA_ARCH__ >= 900\n*p = 1;\n#else\n__trap();\n#endif\n", 1),
        ("-arch=sm_90", 'asm volatile("{\\n.reg .b32 t;\\n}\\n"); printf("%d", *p);', 1),
        ("-arch=sm_90", "#if __CUDA_ARCH__ >= 900\n*p = 1;\n#else\nassert(0);\n#endif\n", 1),
        ("-arch=sm_90", "", 2),
        ("-arch=sm_80", GUARD, 1),
        ("-arch=all", GUARD, 1),
        ("-gencode=arch=compute_86,code=sm_86 -arch=sm_90", GUARD, 1),
    ],
)
def test_other_kernels_build_and_only_an_idle_one_costs_a_compile(tmp_path, asked, body, compiles):
    (tmp_path / "k.cu").write_text(
        f"#include <cassert>\n#include <cstdio>\n__global__ void k(int* p) {{\n{body}}}\n"
    )
    launcher, log = counting(tmp_path)
    forced(tmp_path, "86", f"{asked} -c k.cu -o k.o", before=launcher).quiet()
    assert images(tmp_path / "k.o") == expand("86")
    assert len(log.read_text().splitlines()) == compiles


def test_names_from_cub_are_matched_across_architectures(tmp_path):
    text = f"template <class T> __global__ void blend(T, int* p) {{\n{GUARD}}}\n"
    launch = "void launch() { blend<<<1, 1>>>(cub::NullType(), nullptr); }\n"
    (tmp_path / "k.cu").write_text(f"#include <cub/util_type.cuh>\n{text}{launch}")
    done = run(
        WRAPPER, option("86"), tool("nvcc"), "-arch=sm_90", "-c", "k.cu", "-o", "k.o", cwd=tmp_path
    )
    if "cub/util_type.cuh" in done.err:
        pytest.skip("this toolkit has no CUB")
    assert done.says("blend<cub::").code == 1


@pytest.mark.parametrize("name", ["a b", "a,b"])
def test_a_lowered_compile_leaves_nothing_behind(tmp_path, name):
    (tmp_path / name).mkdir()
    program = shutil.copy(WRAPPER, tmp_path / name)
    for source, code in ((KERNEL, 0), (BLEND, 1), ("no C++", 1)):
        (tmp_path / "k.cu").write_text(source)
        words = [option("86"), toolkit("13.0"), "-arch=sm_90", "-c", "k.cu", "-o", "k.o"]
        assert min(run(program, *words, cwd=tmp_path).code, 1) == code
        assert len(list((tmp_path / name).iterdir())) == 1
