"""The cases in projects/; project_cases.py explains their keys."""

from project_cases import cases, replay


@cases("harmless")
def test_harmless(case, project):
    replay(case, project)


@cases("outputs")
def test_outputs(case, project):
    replay(case, project)


@cases("built")
def test_built(case, project):
    replay(case, project)


@cases("unchecked")
def test_unchecked(case, project):
    replay(case, project)


@cases("refused")
def test_refused(case, project):
    replay(case, project)
