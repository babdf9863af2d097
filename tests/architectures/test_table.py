"""compatibility.json against its schema, itself, and the real compilers."""

import json
import re
import shutil

import pytest
from harness import CMAKE, KERNEL, ROOT, TABLE, run, script, toolkits


def version(text):
    return tuple(map(int, text.split(".")))


def targets_of(toolkit):
    for name, facts in TABLE["capabilities"].items():
        current = version(facts["first"]) <= version(toolkit) <= version(facts.get("last", "99"))
        if current:
            yield name.replace(".", "")
            for suffix, first in facts.get("variants", {}).items():
                if version(first) <= version(toolkit):
                    yield name.replace(".", "") + suffix


def test_matches_its_schema():
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads((ROOT / "tests" / "compatibility.schema.json").read_text())
    jsonschema.validate(TABLE, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(TABLE | {"toolkits": {"12.4": {"ptx_isa": "8.4"}}}, schema)


def test_is_consistent():
    branches = [facts["driver"] for facts in TABLE["toolkits"].values()]
    assert branches == sorted(set(branches))
    for facts in TABLE["capabilities"].values():
        assert facts.get("last", "13.0") in TABLE["toolkits"]
        for key in ("family", "builds_as", "formerly"):
            assert facts.get(key, "8.6") in TABLE["capabilities"]
    for name, facts in TABLE["toolkits"].items():
        assert facts.get("driver_only") or facts["default"].replace(".", "") in targets_of(name)


def test_agrees_with_each_installed_nvcc(tmp_path):
    (tmp_path / "k.cu").write_text(KERNEL)
    for name, compiler in toolkits().items():
        if name not in TABLE["toolkits"]:
            pytest.fail(f"CUDA {name} is installed but not in the table")
        expected = set(targets_of(name))
        plain = set(re.findall(r"sm_(\d+)", run(compiler, "--list-gpu-code").out))
        assert plain == {target for target in expected if target.isdigit()}, name
        variants = set(re.findall(r"'sm_(\d+[af])'", run(compiler, "--help").out))
        assert variants == expected - plain, name

        ptx = run(compiler, "-ptx", tmp_path / "k.cu", "-o", "-").out
        facts = TABLE["toolkits"][name]
        assert f".version {facts['ptx_isa']}\n" in ptx
        assert f".target sm_{facts['default'].replace('.', '')}\n" in ptx

        asked = script(CMAKE_CUDA_COMPILER=compiler, POLICY="portable", VARIANT="specific")
        assert ("90a-real" in asked.list) == ("90a" in expected)
        assert asked.list == script(TOOLKIT=name, POLICY="portable", VARIANT="specific").list


def test_a_new_gpu_and_toolkit_are_data_only(tmp_path):
    shutil.copytree(ROOT / "cmake", tmp_path / "cmake")
    table = json.loads(json.dumps(TABLE))
    table["capabilities"]["15.0"] = {
        "generation": "Noether",
        "tegra": False,
        "portable": True,
        "first": "14.0",
        "variants": {"a": "14.0"},
    }
    table["toolkits"]["14.0"] = {"ptx_isa": "10.0", "driver": "700", "default": "8.0"}
    (tmp_path / "cmake/CudaArchSelect/compatibility.json").write_text(json.dumps(table))

    def ask(*settings):
        flags = [f"-DCUDA_ARCH_{setting}" for setting in ("GPUS=15.0", *settings)]
        return run(CMAKE, *flags, "-P", tmp_path / "cmake/CudaArchSelect.cmake")

    assert ask("TOOLKIT=14.0", "VARIANT=specific").says("Noether").list == "150a-real;150-virtual"
    ask("TOOLKIT=13.0").warned("gpu-too-new", "install CUDA 14.0")
    ask("TOOLKIT=14.0", "DRIVER=620.1").refused("driver-too-old", "700")
