"""Weakenings that leave every assertion where it was."""

import pytest

from gates.change.change import staged_change
from gates.change.weakened_tests.find import weakenings
from gates.repo.git import Repo
from gates.trust.policy import Policy

PATH = "tests/test_rows.py"
TESTS = """\
class TestRows:
    def test_each(self):
        for row in rows():
            assert row.ok
"""


def edited(old, new):
    return {PATH: TESTS.replace(old, new)}


@pytest.mark.parametrize(
    ("files", "fires"),
    [
        (edited("rows():", "rows()[:1]:"), True),
        (edited("rows():", "[one for one in rows() if one.ok]:"), True),
        (edited("row.ok\n", "row.ok\n            break\n"), True),
        (edited("TestRows:\n", "TestRows:\n    def __init__(self): pass\n"), True),
        ({PATH: None, "tests/.old/test_rows.py": TESTS}, True),
        (edited("rows():", "sorted(rows()):"), False),
        ({PATH: None, "tests/unit/test_rows.py": TESTS}, False),
    ],
)
def test_a_test_that_runs_less(blank, files, fires):
    blank.commit({PATH: TESTS})
    blank.stage(files)
    with Repo(str(blank.path)) as repo:
        found = weakenings(repo, staged_change(repo).files, Policy().kinds)
    assert bool(found) == fires
