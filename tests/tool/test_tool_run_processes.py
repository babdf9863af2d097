"""`cuda-arch run`: the processes under it, its options, and the driver's one slot."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from harness import FAKE, run, tool
from tool.support import cuda_arch, must, program, refused
from tool.watched import (
    NOISE,
    SOUND,
    USER,
    before_575,
    blamed,
    h100,
    launch,
    no_code,
    play,
    playing,
    stale,
    watch,
)

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
STALE = [("libstale.so", ["relax(float*, int)"])]


def test_children_count_even_if_they_are_killed():
    library = stale()
    assert blamed(play(library, *launch(), "die", code=-signal.SIGKILL)) == STALE
    assert blamed(play("fork", library, *launch(), "die", code=1)) == STALE
    swallowed = ["sh", "-c", '"$@"; true', "sh", USER, "start", library]
    assert blamed(watch(*swallowed, *no_code(), "die", code=1)) == [("libstale.so", [])]
    play(library, *launch(), "exit=3", code=3)


def test_a_fault_is_told_while_the_command_runs():
    for steps in launch(), no_code():
        Path("go").unlink(missing_ok=True)
        with playing(stale(), *steps, "await=go") as run:
            assert "did not" in run.stderr.readline()
            assert run.poll() is None
        assert run.returncode == 1


def test_stop_ends_the_process_at_the_fault():
    library, stop = stale(), ["--stop"]
    done = play(library, *NOISE, "print=before", *launch(), "print=after", options=stop, code=1)
    assert (done.out, blamed(done.says("--stop ended 1 process"))) == ("before\n", STALE)
    for env in h100(), before_575():  # here the listener cannot tell by itself
        done = play(library, *no_code(), "await=never", env=env, options=stop, code=1)
        assert blamed(done.says("--stop ended 1 process")) == [("libstale.so", [])]
    linked = watch(USER, library, "start", "exit=5", env=before_575(), options=stop, code=1)
    assert blamed(linked) == [("libstale.so", [])]
    play("exit=5", env=before_575(), options=stop, code=5)


def test_a_process_that_may_not_write_lives_and_counts():
    limited = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh", USER, "start", stale()]
    watch(*limited, *NOISE, code=0).says("could not report")
    watch(*limited, *launch(), code=1).says("did not load", "could not report")


def test_a_process_of_another_user_counts():
    if os.geteuid() != 0:
        pytest.skip("only root can become another user")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        for file in USER, FAKE / "cuda" / "libcuda.so.1":
            shutil.copy(file, folder)
        other = [tool("setpriv"), "--reuid=65534", "env", f"LD_LIBRARY_PATH={folder}"]
        command = [*other, f"{folder}/{USER.name}", "start", *launch()]
        watch(*command, env=h100(XDG_CACHE_HOME=folder, TMPDIR=folder), code=1).says(
            "another user's"
        )


def test_a_signal_arrives_once_however_it_is_sent():
    counter = """import signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGRTMIN])
print(flush=True)
count = 0
while signal.sigtimedwait([signal.SIGRTMIN], 0.3 if count else 20):
    count += 1
sys.exit(count)"""
    command = [program(), "run", "--", sys.executable, "-c", counter]
    for send in os.killpg, os.kill:
        with subprocess.Popen(command, start_new_session=True, stdout=subprocess.PIPE) as started:
            started.stdout.readline()
            time.sleep(0.1)
            send(started.pid, signal.SIGRTMIN)  # which is queued, and never merged with another
        assert started.returncode == 1


def test_the_holder_of_the_slot_is_still_started():
    source = '#include <cstdio>\nextern "C" int InitializeInjection() { return puts("held") > 0; }'
    Path("holder.cpp").write_text(source)
    must(tool("g++"), "-shared", "-fPIC", "holder.cpp", "-o", "holder.so")
    held = h100(CUDA_INJECTION64_PATH=Path("holder.so").absolute())
    done = play(stale(), *launch(), env=held, code=1)
    assert (done.out, blamed(done)) == ("held\n", STALE)
    assert play(env=h100(CUDA_INJECTION64_PATH="/gone.so"), code=0).err == SOUND

    inner = [program(), "run", "--", USER, "start", stale(), *launch()]
    nested = watch("sh", "-c", '"$@"; true', "sh", *inner, env=held, code=1)
    assert (nested.out, blamed(nested)) == ("held\n", STALE)


def test_the_listener_never_writes_to_a_file_of_the_program():
    assert blamed(play(stale(), "reuse=own.txt", *launch(), code=1)) == STALE
    assert Path("own.txt").read_text() == ""
    listing = ["sh", "-c", "ls /proc/$$/fd"]
    assert watch(*listing).out == must(*listing)


def test_it_says_what_it_may_have_missed():
    damage = '"$@"; echo nonsense >>"$CUDA_ARCH_RUN_RECORDS"'
    watch("sh", "-c", damage, "sh", USER, "start").says("1 record could not be read")
    watch("sh", "-c", 'rm "$CUDA_ARCH_RUN_RECORDS"').says("The command removed")
    left = '"$@" >/dev/null 2>&1 & until [ -s "$CUDA_ARCH_RUN_RECORDS" ]; do sleep 0.01; done'
    done = watch("sh", "-c", left, "sh", USER, "start", "await=go", "remove=go", code=0)
    Path("go").touch()
    done.says("A process is still running")
    while Path("go").exists():
        time.sleep(0.01)


def test_the_command_line():
    assert watch("echo", "--json", "--", "a b", "").out == "--json -- a b \n"
    printed = cuda_arch("run", "--json", "-", "--", USER, "start", env=h100())
    assert json.loads(printed.out)["processes"][0]["cuda"] == "13.0"
    refused(cuda_arch("run", "true"), "after two dashes")
    refused(cuda_arch("run", "--json", "--", "true"), "--json")
    refused(cuda_arch("run", "--json", "no/folder", "--", "touch", "ran"), "cannot write no/folder")
    assert not Path("ran").exists()
    assert cuda_arch("run", "--json", "run.json", "--", "./absent").code == 127
    assert json.loads(Path("run.json").read_text())["exit_code"] == 127


def test_the_report_harms_nothing():
    Path("script.sh").write_text("exit 7")
    refused(cuda_arch("run", "--json=script.sh", "--", "sh", "./script.sh"), "would overwrite")
    Path("sub").mkdir()
    lost = cuda_arch("run", "--json=sub/run.json", "--", "sh", "-c", "rm -r sub; . ./script.sh")
    assert lost.says("cannot write sub/run.json").code == 7
    os.mkfifo("pipe")
    piped = run("sh", "-c", 'cat pipe & "$0" run --json=pipe -- sleep 0.1; wait', program())
    assert json.loads(piped.out)["exit_code"] == 0
