"""The module's pure functions, called directly by the scripts in functions/."""

import pytest
from harness import CMAKE, ROOT, run

FOLDER = ROOT / "tests" / "functions"


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.glob("[a-z]*.cmake")))
def test_each_gives_what_is_expected(name):
    run(CMAKE, "-P", FOLDER / name).quiet()


def test_a_wrong_result_fails(tmp_path):
    lines = [f'include("{FOLDER}/Expect.cmake")']
    (tmp_path / "wrong.cmake").write_text("\n".join([*lines, "expect(8.9 dotted 86)"]))
    assert run(CMAKE, "-P", tmp_path / "wrong.cmake").says('gave "8.6"').code != 0
