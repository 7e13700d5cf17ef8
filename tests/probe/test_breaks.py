"""Small breaks change code, and only code."""

import ast

import pytest

from gates.probe.breaks import small_breaks
from gates.probe.syntax import code_only, parsed, same_behaviour
from tests.world import ROOT


def broken(path, text):
    data = text.encode()
    return [
        edit.applied(data).decode()
        for edit in small_breaks(path, data, parsed(path, data))
    ]


def test_every_break_of_our_own_source_compiles_and_differs():
    text = (ROOT / "gates/trust/policy.py").read_text()
    trees = {ast.dump(ast.parse(version)) for version in broken("policy.py", text)}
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
    text = "def f(): ...\ndef g(a):\n for b in a:\n  try: pass\n  except E: continue\n if a:\n  return\n"
    assert [
        edit.how
        for edit in small_breaks("a.py", text.encode(), parsed("a.py", text.encode()))
    ] == ["flipped"]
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
            '"""Doc."""\nfrom a import (\n    b,  # why\n)\nif TYPE_CHECKING:\n    import c\n',
        ),
        (
            "a.ts",
            'import {\n  a,\n} from "a"; // why\nconst b = require("b");\n/* c\n d */\n',
        ),
        ("a.go", 'import (\n\t"fmt"\n)\n'),
        ("a.rs", "pub use a::{\n    b,\n};\n/// Doc\n"),
    ],
)
def test_comments_and_imports_are_not_code(path, text):
    data = text.encode() + b'x = "# // kept"\n'
    assert code_only(path, data, parsed(path, data)).strip() == b'x = "# // kept"'


def test_layout_is_not_behaviour_but_the_inside_of_a_string_is():
    assert same_behaviour("a.js", b"f(a,\n  'b c')", b"f(a, 'b c')")
    assert not same_behaviour("a.js", b"f('b c')", b"f('b  c')")
