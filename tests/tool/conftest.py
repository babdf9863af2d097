import pytest
from tool.support import program


@pytest.fixture
def in_scratch_folder(tmp_path, monkeypatch):
    """Runs a test of the tool in an empty folder, or skips it if the tool is not built."""
    program()
    monkeypatch.chdir(tmp_path)
