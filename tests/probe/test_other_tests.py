"""What the project's unchanged tests notice is not reported."""

import pytest

from gates.probe.other_tests import Subject, choose_other_tests
from gates.probe.python_file import PythonFile
from tests.probe.projects import PYTEST, probe, start

CODE = b"""\
def _round(a): ...
def _net(a): return _round(a)
def total(a): return _net(a)
class Cart:
    def __len__(self): ...
"""
TESTS = {
    "tests/test_a.py": "def test_sum(): total(1)\ndef test_else(): subtotal(1)",
    "tests/b_test.py": "def test_size(): len(Cart())",
    "tests/test_shop.py": "def test_any(): ...",
    "tests/helpers.py": "total(Cart())",
}


@pytest.mark.parametrize(
    ("line", "files", "likeliest"),
    [
        (1, ["tests/test_shop.py", "tests/test_a.py"], {"test_sum"}),
        (5, ["tests/test_shop.py", "tests/b_test.py"], {"test_size"}),
        (4, ["tests/test_shop.py"], set()),
    ],
)
def test_files_are_chosen_by_module_and_by_name(tmp_path, line, files, likeliest):
    (tmp_path / "tests").mkdir()
    for path, text in TESTS.items():
        (tmp_path / path).write_text(text)
    python = PythonFile(CODE)
    subject = Subject("src/shop/__init__.py", python, python.function_at(line))
    assert choose_other_tests(str(tmp_path), TESTS, [subject]) == (files, likeliest)


def test_only_what_no_passing_test_notices_is_reported(blank):
    code = """\
def fee(amount):
    if amount > 100:
        return 0
    if amount < 10:
        return 9
    if amount == 50:
        return 1
    return 5
"""
    unchanged = """\
from shop import fee
def test_fails_anyway(): assert fee(50) == fee(10) == 7
def test_checks(): assert (fee(100), fee(1)) == (5, 9)
"""
    changed = "from shop import fee\ndef test_new(): assert fee(101) == 0 < fee(20)\n"
    base = {"shop.py": "", "test_shop.py": unchanged}
    start(blank, base, {"shop.py": code, "test_new.py": changed}, PYTEST)
    found = [(one["line"], one["how"]) for one in probe(blank)["survivors"]]
    assert found == [(4, "boundary-moved"), (7, "unreached")]
