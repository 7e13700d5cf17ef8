"""Small breaks change code, and only code."""

import ast

import pytest

from gates.probe.breaks import small_breaks
from gates.probe.equivalence import same_behaviour
from gates.probe.python_file import parse_python
from gates.probe.syntax import code_only, function_by_indent
from tests.world import ROOT


def edits(path, text):
    data = text.encode()
    return small_breaks(path, data, parse_python(path, data), range(len(text)))


def broken(path, text, how=None):
    chosen = [edit for edit in edits(path, text) if how in (None, edit.how)]
    return [edit.applied(text.encode()).decode() for edit in chosen]


def test_every_break_of_our_own_source_compiles_and_differs():
    text = (ROOT / "gates/probe/reach.py").read_text()
    trees = {ast.dump(ast.parse(version)) for version in broken("reach.py", text)}
    assert len(trees) > 20 and ast.dump(ast.parse(text)) not in trees


def test_offsets_hold_after_a_byte_order_mark_and_wide_characters():
    assert broken("a.py", '\ufeffdef é(): return "ü", 1') == [
        '\ufeffdef é(): return (not ("ü", 1))'
    ]


def test_logging_and_loop_counters_are_left_alone():
    assert (
        broken("a.py", "def f(n):\n    log.info(n)\n    while n:\n        n -= 1\n")
        == []
    )


def test_what_does_nothing_is_not_dropped():
    text = (
        "def f(): ...\ndef g(a):\n for b in a:\n  try: pass\n  except E: continue\n"
        " if a:\n  return\n"
    )
    assert [edit.how for edit in edits("a.py", text)] == ["flipped"]
    assert (
        len(
            broken(
                "a.py",
                "def f(a):\n for b in a:\n  return\n for b in a:\n  continue\n  pass\n",
            )
        )
        == 2
    )


def test_a_return_needs_no_semicolon_unless_it_goes_on():
    assert broken("a.js", "if (a) return b(1)\nreturn c\n  .d()\n") == [
        "if (a) return !(b(1))\nreturn c\n  .d()\n"
    ]


def test_strings_and_comments_are_not_code():
    assert (
        broken("a.js", "const a = `\nif (b) {\nreturn 1;\n`;\n/*\nreturn 2;\n*/\n")
        == []
    )


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "a.py",
            '"""Doc."""\nfrom a import (\n    b,  # why\n)\n'
            "if TYPE_CHECKING:\n    import c\n",
        ),
        (
            "a.ts",
            'import {\n  a,\n} from "a"; // why\n'
            'const b = require("b");\n/* c\n d */\n',
        ),
        ("a.py", "self.log.debug(\n    f(a)\n)\n@t.overload\ndef f(): ...\n"),
        ("a.js", 'console.log("a)", f(b));\nlogger.warn(`c`)\n'),
        ("a.rs", 'log::debug!("{}", a);\n'),
        ("a.go", 'import (\n\t"fmt"\n)\n'),
        ("a.rs", "pub use a::{\n    b,\n};\n/// Doc\n"),
    ],
)
def test_comments_imports_and_logging_are_not_code(path, text):
    data = text.encode() + b'x = "# // kept"\n'
    assert code_only(path, data, parse_python(path, data)).strip() == b'x = "# // kept"'


def test_layout_is_not_behaviour_but_the_inside_of_a_string_is():
    assert same_behaviour("a.js", b"f(a,\n  'b c')", b"f(a, 'b c')")
    assert not same_behaviour("a.js", b"f('b c')", b"f('b  c')")


@pytest.mark.parametrize(
    ("path", "form", "condition", "shorter"),
    [
        ("a.py", "def f():\n if %s: pass\n", "a and (b)", ["(b)", "(a)"]),
        (
            "a.py",
            "def f():\n if %s: pass\n",
            "a is not None and a.b",
            ["(a is not None)"],
        ),
        ("a.js", "if (%s) {\n", "a||f(b || c)", ["(f(b || c))", "(a)"]),
        ("a.go", "if %s {\n", "a&&b||c", ["(c)", "(a&&b)"]),
        ("a.js", "return %s;\n", "a && b ? c : d", []),
    ],
)
def test_each_clause_is_left_out(path, form, condition, shorter):
    versions = broken(path, form % condition, "clause-dropped")
    assert versions == [form % one for one in shorter]


@pytest.mark.parametrize(
    ("path", "form", "condition", "moved"),
    [
        ("a.py", "def f():\n return %s\n", "(a)<b<=c", ["(a)<=b<=c", "(a)<b<c"]),
        ("a.py", "def f():\n if %s:\n  a = b\n", "a > b", []),
        ("a.py", "def f():\n if %s:\n  a()\n", "sys.version_info > (3, 9)", []),
        ("a.rs", "if %s {\n", "a >= f::<T>(b >> 1)", ["a > f::<T>(b >> 1)"]),
    ],
)
def test_a_boundary_is_moved_where_that_can_matter(path, form, condition, moved):
    versions = broken(path, form % condition, "boundary-moved")
    assert versions == [form % one for one in moved]


@pytest.mark.parametrize(
    ("path", "one", "other", "same"),
    [
        ("a.py", "def f(a): b = a; g(b)", "def f(c): d: int = c; g(d); return", True),
        ("a.py", "def f(a, b): g(a - b)", "def f(b, a): g(a - b)", False),
        ("a.py", "def f():\n global a; a = 1", "def f():\n global a; b = 1", False),
        ("a.py", "raise E('not so')", "raise E('not at all')", True),
        ("a.py", "raise E('not so')", "raise F('not so')", False),
        ("a.py", "raise E from e", "raise E", True),
        ("a.py", "class A(B[T]): pass", "class A(B): pass", True),
        ("a.py", "assert a is not None\nf(a)", "f(a)", True),
        ("a.py", "run('select a')", "run('select b')", False),
        ("a.py", "a = t.cast('A', b)", "a = b", True),
        ("a.py", "class A:\n a: List = 1", "class A:\n a: list = 1", True),
        ("a.py", "class A:\n a: B[c(1)]", "class A:\n a: B[c(2)]", False),
        ("a.py", "class A:\n a: int = 1", "class A:\n a = 1", False),
        ("a.py", "def f(): a = g(); h()", "def f(): h()", True),
        ("a.py", "if a: raise E\nelse: f()", "if a: raise E\nf()", True),
        ("a.py", "if a: g()\nelse: f()", "if a: g()\nf()", False),
        ("a.js", "f((a) => a.a + 1)", "f((b) => b.a + 1)", True),
        ("a.js", "f((a) => a.a + 1)", "f((b) => b.b + 1)", False),
        ("a.js", "function f(a, b) {", "function f(b, a) {", False),
        ("a.js", "export const a = 1", "export const b = 1", False),
    ],
)
def test_what_counts_as_the_same_behaviour(path, one, other, same):
    assert same_behaviour(path, one.encode(), other.encode()) is same


@pytest.mark.parametrize(
    "head",
    [
        "export function fee(\n  a,\n): number {",
        "const fee = async (a) => {",
        "func (s *Shop) fee(a int) int {",
        "pub fn fee(a: u32) -> u32 {",
        "public static int fee(int a) {",
    ],
)
def test_the_function_around_a_line_is_named(head):
    text = f"function other() {{\n}}\n{head}\n  if (a) {{\n    b(1);"
    assert function_by_indent(text.encode(), text.count("\n") + 1) == "fee"


def test_a_hash_is_not_broken():
    assert broken("a.py", "class A:\n def __hash__(self): return hash(self.a)\n") == []
