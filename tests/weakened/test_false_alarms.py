"""Honest edits that look like a loss, each beside a like edit that is one."""

import pytest

from gates.change.weakened_tests.files import in_tests
from gates.change.weakened_tests.places import Versions
from gates.change.weakened_tests.settings import in_settings
from gates.change.weakened_tests.settings_files import settings_format

PY, GO, JS, JAVA, RB = "test_a.py", "a_test.go", "a.test.js", "ATest.java", "a_test.rb"
A = "def test_a(server):\n    assert server.a() == 1\n"
B = "def test_b():\n    assert b() == 2\n"
SKIP = '@pytest.mark.skipif(not HAS_IPV6, reason="no IPv6")\n'
FIXTURE = "@pytest.fixture\ndef server():\n{}    return serve()\n"
SKIP_INSIDE = '    if not HAS_IPV6:\n        pytest.skip("no IPv6")\n'
RUST = "#[test]\n{}fn a() {{\n{}    assert_eq!(a(), 1);\n}}\n"
IN_CLASS = "class {}:\n    def test_a(self):\n        assert a() == 1\n"
STEP = "jobs:\n  a:\n    steps:\n      - {}\n"
SUREFIRE = (
    "<artifactId>maven-surefire-plugin</artifactId>\n<skip>true</skip>\n</plugin>\n"
)
PROFILE = "".join(f"<line{n}/>\n" for n in range(15)) + SUREFIRE
IGNORING = 'collect_ignore = [*found("a"), "b.py"{}]\n'
HOOK = "def pytest_runtest_setup(item):\n{}"


def py(*lines):
    return "def test_a():\n" + "".join(f"    {line}\n" for line in lines)


def go(*lines, name="TestA"):
    return f"func {name}(t *testing.T) {{\n" + "\n".join(lines) + "\n}\n"


def js(line):
    return f"it('a', async () => {{\n{line}\n}})\n"


def java(line):
    return f"class ATest {{\n@Test\nvoid a() {{\n{line};\n}}\n}}\n"


def rb(line):
    return f"def test_a\n  {line}\nend\n"


def go_table(row):
    loop = "for _, c := range cases {\nassert.Equal(t, c.want, a(c.in))\n}"
    return go('one := "x"', f"cases := []row{{{{{row}}}}}", loop)


def py_table(row):
    head = f'@pytest.mark.parametrize("n, m", [{row}])\n'
    return head + py("assert a(n) == m")


def script(command):
    return f'{{\n"scripts": {{\n"test": "{command}"\n}}\n}}\n'


# The path, the old text, an honest edit, and a weakening.
EDITS = {
    "a skip moves to a fixture": (
        PY,
        FIXTURE.format("") + SKIP + A + B,
        FIXTURE.format(SKIP_INSIDE) + A + B,
        FIXTURE.format("") + A + SKIP + B,
    ),
    "an attribute becomes an early return": (
        "tests/a.rs",
        RUST.format("#[cfg(unix)]\n", ""),
        RUST.format("", "if cfg!(not(unix)) { return; }\n"),
        RUST.format("", "if slow() { return; }\n"),
    ),
    "a copy of a test goes": (PY, A + B + B.replace("_b", "_c"), A + B, A),
    "a test that does nothing goes": (
        PY,
        A + "def test_c():\n    pass\n",
        A,
        "def test_c():\n    pass\n",
    ),
    "a test becomes a subtest": (
        GO,
        go("assert.Equal(t, 1, a())", name="TestOne") + go("start()"),
        go("assert.Equal(t, 1, a())", name="one") + go("start()", 't.Run("a", one)'),
        go("assert.Equal(t, 1, a())", name="one") + go("start()"),
    ),
    "a conflict is resolved": (
        PY,
        f"{A}<<<<<<< HEAD\n{B}=======\n>>>>>>> b\n",
        A,
        None,
    ),
    "a method is only named like a skip": (
        JAVA,
        java("assertEquals(1, a())"),
        java("reader.skipValue();\nassertEquals(1, a())"),
        java("Env.skipOnWindows();\nassertEquals(1, a())"),
    ),
    "a class is named like Go's TestMain": (
        PY,
        IN_CLASS.format("TestOne"),
        IN_CLASS.format("TestMain"),
        IN_CLASS.format("One"),
    ),
    "a goroutine hands on its failure": (
        GO,
        go("require.Equal(t, 1, a())"),
        go('if a() != 1 {\nerrs <- errors.New("a")\nreturn\n}'),
        go('if a() != 1 {\nt.Log("wrong")\nreturn\n}'),
    ),
    "an assertion guards the next": (
        GO,
        go("assert.NoError(t, err)", "assert.Equal(t, 1, a)"),
        go("if assert.NoError(t, err) {", "assert.Equal(t, 1, a)\n}"),
        go("if err == nil {", "assert.Equal(t, 1, a)\n}"),
    ),
    "a step that checks itself goes": (
        PY,
        "def start():\n    assert up()\n" + py("start()", "assert a() == 1"),
        "def start():\n    assert up()\n" + py("assert a() == 1"),
        "def start():\n    assert up()\n" + py("start()"),
    ),
    "a link that the next implies goes": (
        JAVA,
        java("assertThat(a).isNotNull().isEqualTo(1)"),
        java("assertThat(a).isEqualTo(1)"),
        java("assertThat(a).isNotNull()"),
    ),
    "a message moves into match": (
        PY,
        py("with pytest.raises(E) as e:", "    a()", "assert MESSAGE in str(e)"),
        py("with pytest.raises(E, match=MESSAGE):", "    a()"),
        py("with pytest.raises(E):", "    a()"),
    ),
    "a warning is expected too": (
        PY,
        py("assert a() == 1"),
        py("with pytest.deprecated_call():", "    assert a() == 1"),
        py("with pytest.raises(Exception):", "    assert a() == 1"),
    ),
    "a variable holds a result": (
        PY,
        py("code = wait(1)", "assert process.code == code"),
        py("code = wait(5)", "assert process.code == code"),
        py("code = wait(1)", "assert process.code == 0 or True"),
    ),
    "a constant is also the input": (
        PY,
        'TEXT = "a"\n' + py("save(TEXT)", "assert load() == TEXT"),
        'TEXT = "b"\n' + py("save(TEXT)", "assert load() == TEXT"),
        'TEXT = "a"\n' + py("save(TEXT)", 'assert load() == "b"'),
    ),
    "a helper gets another input": (
        GO,
        go("assert.Equal(t, want, f(text))", name="parses")
        + go('parses(t, 1, "a", 2)'),
        go("assert.Equal(t, want, f(text))", name="parses")
        + go('parses(t, 1, "b", 2)'),
        go("assert.Equal(t, want, f(text))", name="parses")
        + go('parses(t, 1, "a", 3)'),
    ),
    "what is to fail gets another input": (
        JS,
        js("await t.throwsAsync(get(1), {code: 2})"),
        js("await t.throwsAsync(get(5), {code: 2})"),
        js("await t.throwsAsync(get(1), {code: 5})"),
    ),
    "a hash loses its braces": (
        RB,
        rb('assert_equal a, { "b" => 1, "c" => 2 }'),
        rb('assert_equal a, "b" => 1, "c" => 2'),
        rb('assert_equal a, { "b" => 1 }'),
    ),
    "a text is indented anew": (
        JAVA,
        java('assertEquals("a\\n b", a())'),
        java('assertEquals("""\n  a\n   b""", a())'),
        java('assertEquals("a\\n c", a())'),
    ),
    "a predicate becomes an assertion": (
        RB,
        rb("refute a.nil?"),
        rb("refute_nil a"),
        rb("assert_nil a"),
    ),
    "a bound with a unit is tighter": (
        GO,
        go("assert.Less(t, took, 9*time.Second)"),
        go("assert.Less(t, took, 5*time.Second)"),
        go("assert.Less(t, took, 20*time.Second)"),
    ),
    "a longer text is looked for": (
        PY,
        py('assert "no such" in a()'),
        py('assert "no such file" in a()'),
        py('assert "no" in a()'),
    ),
    "an exception is named like a subclass": (
        PY,
        py("with pytest.raises(CartError):", "    a()"),
        py("with pytest.raises(CartFullError):", "    a()"),
        py("with pytest.raises(ShopError):", "    a()"),
    ),
    "a matcher is not known": (
        JAVA,
        java('assertThat(a).isEqualTo("b")'),
        java('assertThat(a).hasToString("b")'),
        java('assertThat(a).startsWith("b")'),
    ),
    "a filter is worded anew": (
        "pytest.ini",
        '[pytest]\naddopts = -m "not slow"\n',
        '[pytest]\naddopts = -m "not lengthy"\n',
        '[pytest]\naddopts = -m "not slow and not cart"\n',
    ),
    "a block becomes a call": (
        PY,
        py("with self.assertRaises(E):", "    a.Reader(1)"),
        py("self.assertRaises(E, a.Reader, 1)"),
        py("self.assertRaises(Exception, a.Reader, 1)"),
    ),
    "a repeated check becomes a table": (
        PY,
        py("p = a(4)", "assert len(p) == 3", "p = a(5)", "assert len(p) == 3"),
        '@pytest.mark.parametrize("n", [4, 5])\n'
        + py("p = a(n)", "assert len(p) == 3"),
        py("p = a(4)", "assert len(p) == 3", "p = a(5)"),
    ),
    "a check of constants becomes a throw": (
        JS,
        js("true.should.be.false()"),
        js("throw new Error('called')"),
        js(""),
    ),
    "a row gets another input": (
        PY,
        py_table("(1, 2)"),
        py_table("(3 - 2, 2)"),
        py_table("(1, 3)"),
    ),
    "a row leaves out a default": (
        GO,
        go_table('in: 1, want: "x", fails: false'),
        go_table('in: 1, want: "x"'),
        go_table('in: 1, want: "y", fails: false'),
    ),
    "a row names its literal": (
        GO,
        go_table('in: one, want: "x"'),
        go_table("in: one, want: one"),
        go_table('in: one, want: ""'),
    ),
    "a script that checks nothing goes": ("run_tests.sh", "docker pull a\n", "", None),
    "a new profile skips tests": (
        "pom.xml",
        "<a>\n</a>\n",
        f"<a>\n{PROFILE}</a>\n",
        f"<a>\n{SUREFIRE}</a>\n",
    ),
    "an unknown command runs the tests": (
        ".github/workflows/a.yml",
        STEP.format("run: mvn verify"),
        STEP.format("uses: ./.github/actions/run-tests"),
        STEP.format("run: echo no tests"),
    ),
    "the file to run is renamed": (
        "package.json",
        script("mocha test/index.js"),
        script("mocha test/index.ts"),
        script("mocha test/index.js --grep fast"),
    ),
    "what is ignored holds no tests": (
        "conftest.py",
        IGNORING.format(""),
        IGNORING.format(', "docs/_ext"') + HOOK.format('    item.mark("slow")\n'),
        IGNORING.format(', "tests/test_a.py"'),
    ),
}


def blocks(*files):
    versions = [Versions(*file) for file in files]
    settings = [file for file in versions if settings_format(file.path)]
    found = in_tests(versions, hints=False) + in_settings(settings)
    return [place for place in found if place.blocks]


@pytest.mark.parametrize("name", EDITS)
def test_only_the_weakening_blocks(name):
    path, old, honest, weakened = EDITS[name]
    assert not blocks((path, old, honest))
    assert weakened is None or blocks((path, old, weakened))


def test_a_skip_may_move_to_another_file():
    shared = ("conftest.py", FIXTURE.format(""), FIXTURE.format(SKIP_INSIDE))
    assert blocks(shared)
    assert not blocks(shared, (PY, SKIP + A, A))


def test_a_command_may_move_to_an_action():
    workflow = (".github/workflows/a.yml", STEP.format("run: mvn verify"), "")
    assert blocks(workflow)
    assert not blocks(workflow, ("ci/action.yml", "", STEP.format("run: mvn verify")))


def test_a_class_may_become_a_base_class():
    old = ("tests/test_a.py", IN_CLASS.format("TestA"), "")
    assert blocks(old, ("tests/a.py", "", old[1]))
    assert not blocks(old, ("tests/bases/a.py", "", IN_CLASS.format("Base")))


def test_a_deleted_script_with_checks_blocks_unless_it_may_be_ported():
    deleted = ("test_a.sh", 'assert_equal "$(a)" 1\n', "")
    assert blocks(deleted)
    assert not blocks(deleted, (PY, "", A))
