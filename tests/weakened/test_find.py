"""Whole changes: several files, their kinds, limits, and what is loaded."""

import random
import re
import sys

import pytest

from gates.change.change import staged_change
from gates.change.weakened_tests.files import in_tests
from gates.change.weakened_tests.find import LARGEST_FILE, weakenings
from gates.change.weakened_tests.places import Versions
from gates.change.weakened_tests.settings import in_settings
from gates.repo.git import Repo
from tests.weakened.samples import samples
from tests.world import BIN, POLICY

A = "def test_a():\n    assert a() == 1\n    assert b() == 2\n"
B = "def test_b():\n    with pytest.raises(E):\n        c()\n"
SKIPPED = "@pytest.mark.skip\n" + A
RUST = """\
fn half(n: u8) -> u8 {
    assert!(n > 0);
    n / 2
}

#[cfg(test)]
mod tests {
    #[test]
    fn halves() {
        assert_eq!(half(4), 2);
    }
}
"""
TABLE = """\
@pytest.mark.parametrize("a, b", [
    (1, 2),
    (3, 6),
])
def test_a(a, b):
    want = 7
    assert double(a) == b
    assert size() == want
"""
UNIX = "#![cfg(unix)]\n"
MODULE = "#[cfg(test)]\nmod tests;\n"
HELPER = "def same(a):\n    assert a\n"
CONFTEST = "@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip()\n"

CHANGES = {
    "a file is deleted": (
        {"test_a.py": A + B},
        {"test_a.py": None},
        ["test_a.py:1 deleted-test", "test_a.py:4 deleted-test"],
    ),
    "a file gets a name that is not collected": (
        {"tests/test_a.py": A},
        {"tests/test_a.py": None, "tests/old_a.py": A},
        ["tests/test_a.py:1 deleted-test"],
    ),
    "a test in an unknown language is deleted": (
        {"a.bats": "@test a {}"},
        {"a.bats": None},
        ["a.bats:1 deleted-test"],
    ),
    "a test is weakened as it moves": (
        {"test_a.py": A + B},
        {"test_a.py": B, "test_b.py": A.replace("== 2", "> 0")},
        ["test_b.py:3 loosened-assertion"],
    ),
    "a second skip is like the first": (
        {"test_a.py": B + SKIPPED},
        {"test_a.py": "@pytest.mark.skip\n" + B + SKIPPED},
        ["test_a.py:1 added-skip"],
    ),
    "a test is shadowed": (
        {"test_a.py": A},
        {"test_a.py": A + "def test_a():\n    pass\n"},
        ["test_a.py:2 removed-assertion", "test_a.py:3 removed-assertion"],
    ),
    "a row and a variable change": (
        {"test_a.py": TABLE},
        {"test_a.py": TABLE.replace("    (3, 6),\n", "").replace("= 7", "= 8")},
        ["test_a.py:3 deleted-case", "test_a.py:5 changed-expectation"],
    ),
    "a helper asserts nothing": (
        {"tests/helpers.py": HELPER},
        {"tests/helpers.py": HELPER.replace("assert a", "pass")},
        ["tests/helpers.py:2 removed-assertion"],
    ),
    "a new fixture skips all": (
        {"tests/test_a.py": A},
        {"tests/conftest.py": CONFTEST},
        ["tests/conftest.py:3 added-skip"],
    ),
    "an inline test expects another value": (
        {"src/lib.rs": RUST},
        {"src/lib.rs": RUST.replace("), 2", "), 3").replace("assert!(n > 0);", "")},
        ["src/lib.rs:10 changed-expectation"],
    ),
    "inline tests are no longer built": (
        {"src/lib.rs": RUST},
        {"src/lib.rs": RUST.replace("cfg(test)", "cfg(any())")},
        ["src/lib.rs:6 added-skip"],
    ),
    "a module of tests is no longer built": (
        {"src/lib.rs": MODULE},
        {"src/lib.rs": "\n"},
        ["src/lib.rs:2 deleted-test"],
    ),
    "a file is too large to compare": (
        {"test_a.py": A},
        {"test_a.py": A + "#" * LARGEST_FILE},
        ["test_a.py:1 unreadable-tests"],
    ),
    "a test nests too deep": (
        {"test_a.py": A},
        {"test_a.py": A + "    " + "(" * 50_000},
        ["test_a.py:1 unreadable-tests"],
    ),
    "a skipped test moves": (
        {"test_a.py": SKIPPED},
        {"test_a.py": None, "test_b.py": SKIPPED},
        [],
    ),
    "inline tests move to a file": (
        {"src/lib.rs": RUST},
        {"src/lib.rs": MODULE, "src/tests.rs": RUST[RUST.index("    #[test") : -2]},
        [],
    ),
    "tests move with their file's condition": (
        {"tests/a.rs": UNIX + RUST},
        {"tests/a.rs": UNIX, "tests/b.rs": UNIX + RUST},
        [],
    ),
    "settings move": (
        {"setup.cfg": "[tool:pytest]\naddopts = --ignore=tests/slow\n"},
        {"setup.cfg": None, "pytest.ini": "[pytest]\naddopts = --ignore tests/slow\n"},
        [],
    ),
    "an editor saves it its way": (
        {"test_a.py": A},
        {"test_a.py": "\ufeff" + A.replace("\n", "\r\n")},
        [],
    ),
    "fixtures and snapshots change": (
        {"tests/fixtures/a.py": A, "tests/a.json": "1", "__snapshots__/a.snap": "1"},
        {"tests/fixtures/a.py": None, "tests/a.json": "2", "__snapshots__/a.snap": "2"},
        [],
    ),
    "code loses an assertion": ({"a.py": HELPER}, {"a.py": "\n"}, []),
}


def places(clone, old, new, hints=False):
    clone.commit(old)
    clone.stage(new)
    with Repo(str(clone.path)) as repo:
        found = weakenings(repo, staged_change(repo).files, hints=hints)
    return [f"{place.path}:{place.line} {place.kind}" for place in found]


@pytest.mark.parametrize("name", CHANGES)
def test_a_change(blank, name):
    old, new, expected = CHANGES[name]
    assert places(blank, old, new) == expected


@pytest.mark.parametrize("hints", [False, True])
def test_hints_are_for_reviewers_alone(blank, hints):
    old = {"test_a.py": A, "jest.config.js": "a"}
    new = {
        "test_a.py": A
        + "def test_c():\n    c()\ndef test_d():\n    m.assert_called()\n",
        "jest.config.js": "b",
    }
    expected = ["jest.config.js:1 runner-config", "test_a.py:4 no-assertion"]
    assert places(blank, old, new, hints) == (expected if hints else [])


def test_no_more_is_loaded_than_a_change_needs(blank):
    blank.adopt(policy=POLICY + '[[rule]]\nwhen = "weakened-tests"\nagents = ["qa"]\n')
    blank.commit({"test_a.py": A})

    def loaded_by(files):
        blank.stage(files)
        command = (sys.executable, "-X", "importtime", BIN / "gates", "check")
        timings = blank.run(*command, code=0).stderr
        return set(re.findall(r"weakened_tests\.(\w+)", timings))

    assert loaded_by({"README.md": "New.\n"}) <= {"find", "places", "settings_files"}
    for_a_new_test = loaded_by({"test_a.py": A + B})
    assert "outline" in for_a_new_test
    assert "body" not in for_a_new_test


@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample.path)
def test_damaged_text_gives_places_inside_the_file(sample):
    rng = random.Random(5)
    pieces = re.findall(r"\w+|\s+|.", sample.text)
    for _ in range(25):
        damaged = list(pieces)
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(damaged))
            damaged[at : at + rng.randint(1, 4)] = [rng.choice(["", *pieces])]
        versions = [Versions(sample.path, sample.text, "".join(damaged))]
        lines = max(text.count("\n") for text in versions[0][1:3]) + 1
        found = in_tests(versions, hints=True) + in_settings(versions)
        assert "unreadable-tests" not in {place.kind for place in found}
        assert all(1 <= place.line <= lines for place in found)
