"""`cuda-arch build` leaves the command as it is: its words, streams, signals and programs."""

import os
import pty
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import wine
from force.building import ONLY_86, codes_in, compile_c, fine, line, stand_in, under
from harness import driver, expand, run, tool
from tool.support import cuda_arch, refused, unpacked

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
HELLO = '#include <stdio.h>\nint main() { puts("hello"); return 7; }\n'
# Prints the signals that it gets, and ends at the first SIGTERM.
LISTENER = """
import os, signal
wanted = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGXCPU}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("ready", os.getpid(), os.isatty(0), flush=True)
while (got := signal.sigwait(wanted)) != signal.SIGTERM:
    print(got.name, flush=True)
raise SystemExit(5)
"""


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def hook_of(**variables):
    return Path(fine(under("printenv", "LD_PRELOAD", **variables)).out.strip()).parent.parent


def test_words_streams_and_exit_code_pass_through():
    words = ["--gpu", "", "--", "$a 'b'\n", "--help"]
    script = 'printf "[%s]" "$@"; cat; echo own >&2; ls /proc/$$/fd; exit 9'
    command = ["sh", "-c", script, "-", *words]
    plain, done = (
        subprocess.run(each, input="in", capture_output=True, text=True, check=False)
        for each in (command, line(*command))
    )
    assert (done.returncode, done.stdout) == (9, plain.stdout)
    assert done.stderr.startswith("own\ncuda-arch: ")
    closed = run("sh", "-c", '"$@" <&- 2>&-', "-", *line(stand_in(), "a.cu"))
    assert (closed.code, codes_in(closed)) == (0, ONLY_86)


def test_the_exit_code_stays_when_no_one_reads_the_summary():
    unread, written = os.pipe()
    os.close(unread)
    assert subprocess.run(line("true"), stderr=written, check=False).returncode == 0


def test_misuse_and_a_command_that_cannot_start():
    Path("text").touch()
    assert under("no-such-program").says("not on PATH").code == 127
    assert under("./text").says("Permission denied").code == 127
    under("JOBS=4", "make").says("a variable is set before")
    under("make -j2").says("sh -c")
    for words in ["make"], ["--gpu", "8.6", "--"], []:
        refused(cuda_arch("build", *words), "cuda-arch build -- COMMAND")
    refused(cuda_arch("build", "--", "touch", "ran"), "no GPU to build for", "--gpu 8.6")
    assert not Path("ran").exists()
    cuda_arch("build", "--help").quiet().says("--machine", "-- make")


def test_signals_reach_the_command_and_its_death_is_ours():
    command = line(sys.executable, "-c", LISTENER)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        for number in signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGXCPU:
            process.send_signal(number)
            assert process.stdout.readline().strip() == number.name
        process.terminate()
        assert process.wait(60) == 5
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": os.getcwd()}
    ) as process:
        process.stdout.readline()
        process.kill()
        assert process.stdout.read() == b""  # so the command has gone too
    for number in signal.SIGINT, signal.SIGSEGV:
        assert under("sh", "-c", f"kill -{number.value} $$").code == -number


def test_ignored_signals_stay_ignored():
    show = ["grep", "^Sig[IB]", "/proc/self/status"]
    ignoring = ["env", "--ignore-signal=HUP,CHLD", "--block-signal=USR2"]
    assert fine(run(*ignoring, *line(*show))).out == run(*ignoring, *show).out


def test_the_terminal_is_the_commands_and_ctrl_c_comes_once():
    command = [str(word) for word in line(sys.executable, "-c", LISTENER)]
    process, terminal = pty.fork()
    if process == 0:
        os.execv(command[0], command)
    with open(terminal, "rb", buffering=0) as screen:
        assert screen.readline().split()[2] == b"True"
        os.write(terminal, b"\x03")
        assert b"SIGINT" in screen.readline()
        os.kill(process, signal.SIGUSR1)
        assert b"SIGUSR1" in screen.readline()
        os.kill(process, signal.SIGTERM)
        assert os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]) == 5


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("gcc", "-fsanitize=address"),
        ("gcc", "-fsanitize=address -static-libasan"),
        ("gcc", "-fsanitize=thread"),
        ("gcc", "-static"),
    ],
)
def test_sanitized_and_static_programs_start(compiler, flags):
    own_options = 'const char* __asan_default_options(void) { return "detect_leaks=0"; }\n'
    hello = compile_c("hello", HELLO + own_options, *flags.split(), compiler=compiler)
    if run(hello).code != 7:
        pytest.skip(f"{flags} does not work on this system")
    done = under(hello)
    assert (done.code, done.out) == (7, "hello\n"), str(done)
    assert done.err.startswith("cuda-arch: ")


def test_programs_for_other_cpus_start_in_silence():
    if not Path("/lib/ld-linux.so.2").exists():
        pytest.skip("there is no 32-bit loader")
    leave = 'void _start() { __asm__("int $0x80" : : "a"(1), "b"(7)); }'
    small = compile_c("small", leave, "-m32", "-nostdlib", "-fPIE", "-pie")
    arm = compile_c("arm", HELLO, compiler="aarch64-linux-gnu-gcc")
    for command in [small], [tool("qemu-aarch64"), "-L", "/usr/aarch64-linux-gnu", arm]:
        done = under(*command)
        assert (done.code, done.err[:11]) == (7, "cuda-arch: "), str(done)


def test_the_users_own_preload_stays():
    mark = '#include <unistd.h>\n__attribute__((constructor)) void f() { write(1, "mark\\n", 5); }'
    library = compile_c("mark.so", mark, "-shared", "-fPIC", "-w")
    done = under(stand_in(), "a.cu", LD_PRELOAD=library)
    assert (done.out.split()[-5], codes_in(done)) == ("mark", ONLY_86)
    # A Makefile that adds to the variable expands what is in it.
    Path("Makefile").write_text("export LD_PRELOAD := $(LD_PRELOAD)\nall:;@toolkit/bin/nvcc a.cu")
    assert codes_in(under("make")) == ONLY_86


def test_a_server_that_outlives_the_run_is_left_in_peace():
    os.mkfifo("go")
    server = f"(read x <go; {stand_in()} -arch=sm_90 a.cu; touch done) >log 2>&1 &"
    fine(under("sh", "-c", server))
    Path("go").write_text("\n")
    eventually(Path("done").exists)
    assert Path("log").read_text().split()[1:] == ["-arch=sm_90", "a.cu"]


def test_many_runs_at_once_share_a_new_cache_folder(tmp_path):
    script = f"for i in $(seq 20); do {stand_in()} a.cu & done; wait"
    gpus = ["7.5", "8.0", "8.6", "8.9", "9.0", "12.0"]

    def build(gpu):
        return under("sh", "-c", script, gpus=[gpu], XDG_CACHE_HOME=tmp_path / "cache")

    with ThreadPoolExecutor(len(gpus)) as pool:
        for gpu, done in zip(gpus, pool.map(build, gpus), strict=True):
            number = gpu.replace(".", "")
            assert codes_in(fine(done, f"20 nvcc calls built for {number},")) == expand(number)


def test_the_hook_lies_only_where_it_is_safe(tmp_path):
    hook = hook_of(XDG_CACHE_HOME=tmp_path / "cache")
    assert hook.parent == tmp_path / "cache" / "cuda-arch"
    whole = (hook / "hook.so").read_bytes()
    (hook / "hook.so").write_bytes(whole[:99])
    assert hook_of(XDG_CACHE_HOME=tmp_path / "cache") == hook
    assert (hook / "hook.so").read_bytes() == whole
    (tmp_path / "cache").chmod(0o777)
    for cache in tmp_path / "cache", tmp_path / "a:b", "/proc/none", "relative":
        assert tmp_path not in hook_of(XDG_CACHE_HOME=cache, HOME="/none", TMPDIR="/none").parents


def test_a_noexec_mount_is_passed_over(tmp_path):
    Path("cache").mkdir()
    inside = [
        tool("unshare"),
        "-Urm",
        "sh",
        "-c",
        'mount -t tmpfs -o noexec,mode=755 none cache && "$@"',
        "-",
    ]
    if run(*inside, "true").code:
        pytest.skip("needs user namespaces")
    env = driver(XDG_CACHE_HOME=tmp_path / "cache", TMPDIR=tmp_path / "cache")
    assert codes_in(run(*inside, *line(stand_in(), "a.cu"), env=env)) == ONLY_86


def test_windows_is_told_what_works_there(tmp_path):
    done = wine.run(unpacked("win_amd64", tmp_path), "build", "--gpu", "8.6", "--", "nmake")
    refused(done, "needs Linux", "-DCUDA_ARCH_FORCE=ON", "TORCH_CUDA_ARCH_LIST")
