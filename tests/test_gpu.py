"""Launches on a real GPU: ctest -L gpu. Skipped without one."""

import json

import pytest
from harness import BUILD, example, run


@pytest.fixture(name="capability")
def real_capability():
    gpus = json.loads(run(BUILD / "tests" / "probe", env={}).out)["gpus"]
    if len({gpu["capability"] for gpu in gpus}) != 1:
        pytest.skip("needs a real GPU, or several of one kind")
    return gpus[0]["capability"]


def built(name, folder, **settings):
    project = example(name, folder)
    project.configure(env={}, **settings).quiet()
    project.build(env={})
    return project.output(name)


def test_native_has_sass_and_the_fallback(tmp_path, capability):
    hello = built("hello", tmp_path, POLICY="native")
    for env in ({}, {"CUDA_DISABLE_PTX_JIT": "1"}, {"CUDA_FORCE_PTX_JIT": "1"}):
        run(hello, env=env).quiet().says(f"ran code for {capability.replace('.', '')}")


def test_portable_runs_from_sass(tmp_path, capability):
    hello = built("hello", tmp_path, POLICY="portable")
    run(hello, env={"CUDA_DISABLE_PTX_JIT": "1"}).quiet().says(f"({capability}) ran code for")


def test_the_kernel_library_takes_the_path_for_its_gpu(tmp_path, capability):
    path = "90a" if capability == "9.0" else "generic"
    run(built("kernel-library", tmp_path), env={}).quiet().says(f"the {path} kernel gave 42")


def test_both_driver_interfaces_agree(capability):
    def machine(**env):
        return json.loads(run(BUILD / "tests" / "probe", env=env).out)

    assert machine(CUDA_VISIBLE_DEVICES="0")["gpus"][0] in machine()["gpus"]
    hidden = machine(CUDA_VISIBLE_DEVICES="")
    assert (hidden["status"], hidden["hidden"][0]["capability"]) == ("hidden", capability)
