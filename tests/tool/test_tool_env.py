"""cuda-arch env on environments as pip, setuptools and conda leave them."""

import json
import os
import shlex
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from harness import ROOT, driver, run
from tool.environments import (
    BAD,
    GOOD,
    SITE,
    conda_install,
    env,
    for_cuda_13,
    install,
    standings,
    write,
)
from tool.support import build, cuda_arch, host, program, ptx, refused

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def test_failures_come_first_and_a_module_for_newer_gpus_does_no_harm():
    install("aaa", {"aaa/_C.so": GOOD})
    install("mixed", {"mixed/_C.so": GOOD, "mixed/_C_new.so": BAD})
    install("plain", {"plain/__init__.py": b""})
    assert standings("e", code=0) == {"mixed": "partial", "aaa": "jit"}
    done = env("e").says("_C_new.so: no code for 9.0", "Only part of 1 package loads")
    assert "No package fails" not in done.out and "will fail" not in done.out

    install("Zed.ops", {"zed/_C.so": BAD}, "0.4.1", headers="Requires-Dist: Torch (>=2)\n")
    assert list(standings("e", code=1)) == ["Zed.ops", "mixed", "aaa"]
    done = env("e").says("install a build that includes 9.0", "with TORCH_CUDA_ARCH_LIST=9.0")
    assert done.out.splitlines()[3].split()[:3] == ["fails", "Zed.ops", "0.4.1"]
    assert "CUDAARCHS" not in done.out


def test_what_pip_really_installs(tmp_path):
    """Its RECORD quotes the comma, and leaves site-packages for the program."""
    pytest.importorskip("pip")
    info = "my_ops-2.0.dist-info"
    with zipfile.ZipFile("my_ops-2.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr('my_ops/a,"b".so', BAD)
        wheel.writestr("my_ops-2.0.data/data/libexec/helper", BAD)
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: my-ops\nVersion: 2.0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")
    run(sys.executable, "-m", "venv", "--without-pip", "e").quiet()
    pip = [sys.executable, "-m", "pip", "--python", "e/bin/python", "install", "--no-index"]
    assert run(*pip, wheel.filename).code == 0
    site = sysconfig.get_path("purelib", "venv", {"base": "e"})
    for named in ["e", "e/", "e/bin/python", site]:
        (package,) = json.loads(env(named, "--json").out)["packages"]
        assert (package["name"], package["version"]) == ("my-ops", "2.0")
        assert sorted(Path(file["path"]).name for file in package["files"]) == [
            'a,"b".so',
            "helper",
        ]
    assert standings(code=1, VIRTUAL_ENV=tmp_path / "e") == {"my-ops": "fails"}


def test_the_table_knows_main_and_optional_libraries():
    linalg = {"torch/lib/libtorch_cuda_linalg.so": BAD}
    install("torch", {"torch/lib/libtorch_cuda.so": GOOD} | linalg)
    install("nvidia-cusparselt-cu12", {"cusparselt/libcusparseLt.so.0": BAD})
    install("torchao", {"torchao/_C_mxfp8.so": BAD})
    assert set(standings("e", code=0).values()) == {"partial"}
    for main in [BAD, GOOD + BAD * 2]:  # the second as if vendor code were linked in
        install("torch", {"torch/lib/libtorch_cuda.so": main, "torch/lib/libextra.so": GOOD})
        assert standings("e", code=1)["torch"] == "fails"


def test_a_torch_without_cuda_is_pointed_out():
    install("torch", {"torch/__init__.py": b""}, "2.6.0+cpu")
    env("e").quiet().says("torch 2.6.0+cpu has no CUDA code", "No device code found in 1 package")


def test_the_build_to_install_suits_gpu_driver_and_python(tmp_path):
    library = host(tmp_path / "a.so", 121, "-shared").read_bytes()
    if json.loads(cuda_arch("inspect", "a.so", "--json").out)["files"][0]["cpu"] != "x86-64":
        pytest.skip("the table has builds for x86-64")
    files = {"torch/lib/libtorch_cuda.so": library}
    install("torch", files)
    for gpu, level, command in [
        ("12.0", "13.0", "pip install torch==2.11.0"),
        ("12.0", "12.8", "pip install torch==2.10.0"),
        ("6.1", "13.0", "pip install torch==2.7.1"),
    ]:
        env("e", "--gpu", gpu, "--driver", level).says(f"run: {command}")
    assert "pip install" not in env("e", "--gpu", "3.5").out
    install("torch", files, site="old/lib/python3.8/site-packages")
    assert "pip install" not in env("old", "--gpu", "12.0").out
    install("torch", files, INSTALLER="uv")
    env("e", "--gpu", "12.0").says("run: uv pip install")


def test_a_driver_that_is_too_old_has_two_ways_out():
    install("cupy-cuda13x", {"cupy/k.ptx": ptx(80).replace(b"8.0", b"9.0")})
    done = env("e", "--gpu", "8.6", "--driver", "12.4")
    done.says("update the driver to 580", "CUDA 11.1 to 12.9", "code=sm_86")
    done.says("pip uninstall -y cupy-cuda13x && pip install --upgrade cupy-cuda12x")
    done.says("with an NVRTC from outside the environment")


@pytest.mark.parametrize(
    "name", ["libnvrtc-builtins.so.12.4", "libnvrtc.so.12", "nvrtc-builtins64_124.dll"]
)
def test_a_run_time_compiler_that_is_older_than_the_gpu(name):
    install("nvidia-cuda-nvrtc-cu12", {f"nvidia/{name}": b""}, "12.4.127")
    env("e", "--gpu", "12.0").quiet().says("NVRTC 12.4", "is older than 12.0, which needs 12.8")
    assert "NVRTC" not in env("e", "--gpu", "9.0").quiet().out


def test_conda_with_pip_inside():
    info = f"{SITE}/fast-1.0.dist-info"
    own = {f"{SITE}/fast/_C.so": BAD, f"{info}/METADATA": "Name: fast\nVersion: 1.0\n"}
    conda_install("py-fast", own | {f"{info}/RECORD": "fast/_C.so,,\n"})
    conda_install("libk", {"lib/libk.so.1.2": GOOD, "bin/k": GOOD, "lib/libk_old.a": BAD})
    install("extra", {"extra/_C.so": GOOD})
    write("e", {"lib/libmine.so": GOOD, "pkgs/x/libx.so": BAD, "envs/x/lib/libx.so": BAD})
    os.symlink("python3.12", "e/lib/python3.1")
    rest = {"extra": "jit", "libk": "jit", "libmine.so": "jit"}
    assert standings(code=1, CONDA_PREFIX="e") == {"py-fast": "fails"} | rest
    write("e", {f"{SITE}/fast/_C.so": for_cuda_13(100)})
    done = env("e", "--gpu=6.1")
    done.says('run: conda install -c conda-forge "cuda-version>=8.0,<=12.9" -p /')

    # As pip upgrades what conda installed.
    os.rename(f"e/{info}", "gone")
    install("fast", {"fast/_C.so": GOOD}, "2.0")
    assert standings("e", code=0) == {"fast": "jit"} | rest

    write("e", {"conda-meta/cut-1.0-0.json": '{"name": "cu'})
    refused(env("e"), "cut-1.0-0.json: not valid JSON")


def test_editable_installs_and_eggs(tmp_path):
    project = tmp_path / "my project"
    write(project, {"ops/_C.cpython-312-x.so": BAD, "ops/_C.cpython-39-x.so": GOOD})
    write(project, {"build/lib/_C.so": GOOD, "venv/pyvenv.cfg": "", "venv/a.so": GOOD})
    write("meson", {"build/cp312/_C.so": GOOD})
    for name, folder in {"ops": project, "meson-ops": tmp_path / "meson"}.items():
        origin = {"url": folder.as_uri(), "dir_info": {"editable": True}}
        install(name, {f"{name}.pth": str(folder)}, **{"direct_url.json": json.dumps(origin)})
    write("dev", {"d/_C.so": GOOD, "dev_ops.egg-info/PKG-INFO": "Name: dev-ops\nVersion: 3\n"})
    write("bare", {"_C.so": GOOD})
    write(
        f"e/{SITE}",
        {
            "dev-ops.egg-link": f"{tmp_path / 'dev'}\n.",
            "easy-install.pth": f"./egg-2.0-py3.12.egg\n{tmp_path / 'dev'}\n{tmp_path / 'bare'}\n",
            "egg-1.0-py3.12.egg/_C.so": BAD,
            "egg-2.0-py3.12.egg/_C.so": GOOD,
            "listed-1.0.egg-info/installed-files.txt": "../x/_C.so\n",
            "x/_C.so": GOOD,
            "debian-1.0.egg-info/top_level.txt": "y\n",
            "y/_C.so": GOOD,
        },
    )
    passing = ["meson-ops", "dev-ops", "egg", "listed", "debian", f"{tmp_path}/bare/"]
    assert standings("e", code=1) == {"ops": "fails"} | dict.fromkeys(passing, "jit")
    env("e").says("ops 1.0 (editable)", "To fix ops: build it again")


def test_files_of_no_package_and_files_that_are_only_data():
    install("p", {"p/data.gz": b"\x1f\x8b\x08 cut", "p/kernels.bin": GOOD, "p/a.txt": BAD})
    write(f"e/{SITE}", {"copied/sub/_C.so": BAD, "~orch/_C.so": BAD})
    write("e", {"pyvenv.cfg": "version = 3.12.3\n"})
    os.symlink("lib", "e/lib64")
    os.symlink("..", f"e/{SITE}/p/up")
    assert standings("e", code=1) == {"copied/": "fails", "p": "jit"}
    os.remove(f"e/{SITE}/copied/sub/_C.so")
    env("e").quiet().says("No package fails. Not opened: 1 compressed data file")
    install("q", {"q/_C.so": GOOD[:-9]})
    refused(env("e"), "q/_C.so: truncated")


def test_a_file_that_two_packages_share_counts_for_both():
    for name in ["one", "two"]:
        install(name, {"shared/lib.so": BAD})
    install("three", {"three/lib.so": b""})
    os.remove(f"e/{SITE}/three/lib.so")
    os.link(f"e/{SITE}/shared/lib.so", f"e/{SITE}/three/lib.so")
    assert standings("e", code=1) == dict.fromkeys(["one", "three", "two"], "fails")


def test_a_windows_layout():
    install("w", {"w/_C.pyd": BAD}, site="e/Lib/site-packages")
    write("e/Lib/site-packages/w-1.0.dist-info", {"RECORD": "\ufeffw\\_C.pyd,sha256=x,1\r\n\r\n"})
    write("e/Lib/site-packages/w-1.0.dist-info", {"METADATA": "name: W\r\n\r\nName: other\r\n"})
    assert standings("e", code=1) == {"W": "fails"}


def test_the_first_of_a_name_on_the_search_path_counts(tmp_path):
    install("p", {"p/_C.so": GOOD})
    for name in "pq":
        install(name, {f"{name}/_C.so": BAD}, site="usr/local/lib/python3.12/dist-packages")
    install("r", {"r/_C.so": BAD}, site="usr/lib/python3.9/site-packages")
    config = f"home = {tmp_path}/usr/bin\nversion_info = 3.12.3\ninclude-system-site-packages = "
    write("e", {"pyvenv.cfg": config + "false\n"})
    assert standings("e", code=0) == {"p": "jit"}
    write("e", {"pyvenv.cfg": config + "true\n"})
    assert standings("e", code=1) == {"q": "fails", "p": "jit"}

    install("q", {"q/_C.so": GOOD}, site=f"home/.local/{SITE}")
    active = {"VIRTUAL_ENV": "e", "HOME": "home", "PYTHONNOUSERSITE": ""}
    assert standings(code=0, **active) == {"p": "jit", "q": "jit"}
    install("p", {"p/_C.so": BAD}, site="target")
    assert standings(code=1, **active, PYTHONPATH="target") == {"p": "fails", "q": "jit"}


def test_which_environment():
    refused(env(), "no virtual or conda environment is active", "sys.prefix")
    install("p", {"p/_C.so": GOOD}, site=f".venv/{SITE}")
    write(".venv", {"pyvenv.cfg": ""})
    refused(env(), "cuda-arch env .venv")
    refused(env("absent"), "absent: no such folder")
    refused(env("."), "not an environment", "cuda-arch check")
    conda_install("c", {"lib/libc.so": GOOD})
    both = {"VIRTUAL_ENV": ".venv", "CONDA_PREFIX": "e"}
    assert standings(code=0, **both, PATH=".venv/bin:e/bin") == {"p": "jit"}
    assert standings(code=0, **both, PATH="e/bin:.venv/bin") == {"c": "jit"}


def test_many_of_nvidias_libraries_share_a_line():
    for number in range(30):
        install(f"nvidia-lib{number}", {f"nvidia/lib{number}.so": GOOD + BAD})
    install("mine", {"mine/_C.so": GOOD})
    done = env("e").quiet().says("mine 1.0", "30 of NVIDIA's libraries", "No package fails")
    assert len(done.out.splitlines()) < 10
    assert len(standings("e", code=0)) == 31


def test_one_of_nvidias_is_not_normal_if_it_is_older_than_the_gpu(tmp_path):
    old = build(tmp_path / "old.fatbin", "80-real", "-fatbin").read_bytes()
    install("nvidia-cublas-cu11", {"nvidia/libcublas.so.11": old + GOOD})
    env("e").quiet().says("it is older than the GPU", "Only part of 1 package loads")
    cuda_arch("check", "e", "--gpu", "9.0").quiet().says("Only part of 1 file loads")


def test_names_stay_text():
    name = "a b'$(touch x);`touch x`"
    install("evil", {f"{name}/_C.so": GOOD, f"{name}/new.so": BAD})
    command = env("e").quiet().out.split("To see which kernels: cuda-arch")[1]
    done = run("sh", "-c", shlex.quote(str(program())) + command, env=driver("9.0"))
    assert done.says("new.so on", "no code for 9.0").code == 1
    assert not Path("x").exists()

    install("\x1b[2J\u009b", {"p/\x1b[2J.so": BAD}, "\x07")
    for more in [[], ["--json"]]:
        command = [program(), "env", "e", "--gpu=9.0", *more]
        text = subprocess.run(command, capture_output=True, check=False).stdout.decode()
        assert "[2J" in text and text.replace("\n", "").isprintable()


def test_each_entry_of_the_table_has_a_source():
    table = json.loads((ROOT / "detect" / "cuda-arch" / "env" / "packages.json").read_text())
    code = (ROOT / "detect" / "cuda-arch" / "env" / "known.cpp").read_text()
    for entry in table:
        assert entry.pop("source")
        assert [key for key in entry if f'"{key}"' not in code] == []
