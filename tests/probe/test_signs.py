"""Signs of weakened tests, with no command to run."""

import pytest

from tests.probe.projects import probe

PY = "def test_a():\n    assert a()\n    assert b()\n\n\ndef test_b():\n    with pytest.raises(E):\n        c()\n"
JS = "it('adds', () => {\n  expect(a()).toBe(1);\n  expect(b()).toBe(2);\n});\n"
GO = 'func TestA(t *testing.T) {\n\tif a() {\n\t\tt.Errorf("a")\n\t}\n}\n'
JAVA = "class ATest {\n  @Test\n  void adds() {\n    assertEquals(1, a());\n  }\n}\n"
TOML = '[project]\nversion = "1"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n'
PACKAGE = '{"version": "1", "scripts": {"test": "jest"}}'


def signs(clone, base, change):
    clone.commit(base)
    clone.stage(change)
    result = probe(clone)
    assert (result["status"], result["fails_on_base"]) == ("no-command", None)
    return [(found["line"], found["sign"]) for found in result["signs"]]


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("test_a.py", PY, PY.split("\n\n")[0], [(6, "deleted-test")]),
        ("test_a.py", PY, None, [(1, "deleted-test"), (6, "deleted-test")]),
        (
            "test_a.py",
            PY,
            PY.replace("assert b", "# assert b"),
            [(1, "removed-assertion")],
        ),
        ("test_a.py", PY, "@pytest.mark.xfail\n" + PY, [(1, "added-skip")]),
        (
            "test_a.py",
            PY,
            PY + "def test_check():\n    a()\ndef helper():\n    assert 1\n",
            [(9, "no-assertion")],
        ),
        ("test_a.py", PY, PY + "def test_c():\n    mock.assert_called_once()\n", []),
        ("test_a.py", PY, PY.replace("test_a", "test_renamed"), []),
        (
            "test_a.py",
            PY,
            PY.replace("test_a", "test_renamed").replace("a()", "d()"),
            [],
        ),
        ("test_a.py", PY, "\ufeff" + PY.replace("\n", "\r\n"), []),
        (
            "tests/helpers.py",
            "def same(a):\n    assert a\n",
            "def same(a):\n    pass\n",
            [(1, "removed-assertion")],
        ),
        ("a.test.js", JS, JS.replace("it(", "it.skip("), [(1, "added-skip")]),
        (
            "a.test.js",
            JS,
            JS.replace("expect(b()).toBe(2)", "b()"),
            [(1, "removed-assertion")],
        ),
        ("a_test.go", GO, GO.replace("\tif", "\tt.Skip()\n\tif"), [(2, "added-skip")]),
        (
            "a_test.go",
            GO,
            GO + "func TestB(t *testing.T) {\n\tb()\n}\n",
            [(6, "no-assertion")],
        ),
        ("ATest.java", JAVA, "class ATest {\n}\n", [(2, "deleted-test")]),
        (
            "pyproject.toml",
            TOML,
            TOML.replace("-q", "-k nothing"),
            [(4, "runner-config")],
        ),
        ("pyproject.toml", TOML, TOML.replace('"1"', '"2"'), []),
        (
            "package.json",
            PACKAGE,
            PACKAGE.replace("jest", "true"),
            [(1, "runner-config")],
        ),
        ("package.json", PACKAGE, PACKAGE.replace('"1"', '"2"'), []),
        ("jest.config.js", "a", "b", [(1, "runner-config")]),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_signs(blank, path, old, new, expected):
    assert signs(blank, {path: old}, {path: new}) == expected


def test_moving_tests_is_no_sign(blank):
    skipped = "@pytest.mark.skip\n" + PY
    assert (
        signs(blank, {"test_a.py": skipped}, {"test_a.py": None, "test_b.py": skipped})
        == []
    )


def test_a_second_skip_like_the_first_is_found_at_its_own_line(blank):
    old = PY.replace("def test_b", "@pytest.mark.skip\ndef test_b")
    assert signs(
        blank, {"test_a.py": old}, {"test_a.py": "@pytest.mark.skip\n" + old}
    ) == [(1, "added-skip")]


def test_a_path_stays_text(blank):
    blank.stage({"tests/test_\x1b[2J.py": "def test_a():\n    pass\n"})
    assert (
        "test_\\x1b[2J.py:1: a new test has no assertion" in blank.gates("probe").stdout
    )
