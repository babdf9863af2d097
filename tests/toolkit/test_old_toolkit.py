"""Kepler with the real nvcc 11.8, the last that builds for any of it."""

from harness import driver, example, images, toolkit

LAST_FOR_KEPLER = {"cuda": "11.4", "version": "470.256.02"}


def test_a_k80_builds_and_a_gtx_770_is_refused(tmp_path):
    hello = example("hello", tmp_path)
    k80 = driver("3.7 Tesla K80", "3.7 Tesla K80", **LAST_FOR_KEPLER)
    done = hello.configure(env=k80, CMAKE_CUDA_COMPILER=toolkit("11.8"))
    done.quiet().says("2 x Tesla K80", "Toolkit 11.8", "cannot compile this toolkit's PTX")
    hello.build(env=k80)
    cuobjdump = toolkit("11.8").removesuffix("nvcc") + "cuobjdump"  # newer ones refuse Kepler
    assert images(hello.output("hello"), cuobjdump) == {"37-real", "37-virtual"}

    done = hello.configure(env=driver("3.0 GeForce GTX 770", **LAST_FOR_KEPLER))
    done.refused("gpu-too-old", "GTX 770", "the last toolkit that has it is 10.2", "CUDA 10.2")
