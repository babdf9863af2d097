"""The worked cases in cases/, through script mode."""

import json

import pytest
from harness import ROOT, driver, report, script


def cases(name):
    lines = (ROOT / "tests" / "cases" / f"{name}.jsonl").read_text().splitlines()
    return pytest.mark.parametrize(
        "case", [*map(json.loads, lines)], ids=lambda case: case.get("name")
    )


def replay(case):
    run = script(env=driver() | case.get("env", {}), **case["set"])
    if "error" in case:
        run.refused(case["error"])
        assert run.out == ""
    else:
        assert run.list == case["list"]
    if "warning" in case:
        run.warned(case["warning"])
    run.says(*case.get("says", []))
    assert [text for text in case.get("never", []) if text in run.said] == []


@cases("choosing")
def test_choosing(case):
    replay(case)


@cases("compatibility")
def test_compatibility(case):
    settings = {key.upper(): case[key] for key in ("toolkit", "list", "driver")}
    settings["GPUS"] = case["gpu"]
    assert report(CHECK="warn", **settings)["gpus"][0]["verdict"] == case["verdict"]
    assert (script(**settings).code == 0) == (case["verdict"] in ("sass", "ptx", "unverified"))


@cases("lists")
def test_lists(case):
    replay(case)


def test_a_list_past_the_limit():
    script(TOOLKIT="12.8", LIST="86;" * 6000).refused("bad-input", "16384")


@cases("names")
def test_names(case):
    replay(case)
