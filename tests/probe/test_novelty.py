"""Which hunks say something new, and which of those are put to the test."""

import pytest

from gates.probe import selection
from gates.probe.changed import Source
from gates.probe.hunks import hunks_of
from gates.repo.git import Repo
from gates.repo.trees import Entry, FileChange

FILE = Entry("100644", "0" * 40)


def function(body):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    return f"def f(self, a, b):\n{lines}"


# The body of a function before and after, and the kinds of the hunks between them.
BODIES = [
    ("return '%s/%d' % (a, b)", "return f'{a}/{b}'", "RESTATED"),
    ("return '{}/{x}'.format(a, x=b)", "return f'{a}/{b}'", "RESTATED"),
    ("raise E('%s is bad' % a)", "raise E(f'bad: {a!r}, {b}')", "RESTATED"),
    ("return a.g(b)", "c: int = a.g(b)\nreturn c", "RESTATED"),
    ("c = g(a)\nh()\nk(c)", "d = g(a)\nh()\nk(d)", "RESTATED RESTATED"),
    ("h()\nk(g(a))", "c = g(a)\nh()\nk(c)", "RESTATED RESTATED"),
    ("c = self.c\nif self.c: g()", "c = self.c\nif c: g()", "RESTATED"),
    ("self.c = 1\nh()\nk(self.c)", "self.d = 1\nh()\nk(self.d)", "RESTATED RESTATED"),
    ("c = g(a)\nh()\nk(c)", "h()\nc = g(a)\nk(c)", "RESTATED RESTATED"),
    ("return set([a]), dict(c=b)", "return {a}, {'c': b}", "RESTATED"),
    ("return list(c for c in a)", "return [c for c in a]", "RESTATED"),
    ("return dict((c, 1) for c in a)", "return {c: 1 for c in a}", "RESTATED"),
    ("return set([a])", "return [a]", "EDIT"),
    ("return '%s/a' % a", "return f'{a}/b'", "ADDITION"),
    ("return a < 1", "return a <= 1", "ADDITION"),
    ("return a", "return min(a, b)", "ADDITION"),
    ("g()", "if a:\n    raise E\ng()", "ADDITION"),
    ("g(\n    a,\n)", "g(\n    a,\n    strict=True,\n)", "ADDITION"),
    ("g(a)", "a, b = b, a\ng(a)", "ADDITION"),
    ("h()\ng(a)", "c = k()\nh()\ng(a, c)", "ADDITION EDIT"),
    ("return a", "return b", "EDIT"),
    ("g(a, b)", "g(b, a)", "EDIT"),
    ("g(self.c, a)", "g(a)", "EDIT"),
    ("return a.issupserset(b)", "return a.issuperset(b)", "EDIT"),
    ("if a:\n    g()\n    h()", "if a:\n    g()\nh()", "EDIT"),
    ("if a:\n    raise E\ng()", "g()", "EDIT"),
    ("h()\ng()", "g()", "REWRITE"),
    ("for c in a:\n    yield c", "yield from a", "REWRITE"),
    ("return os.path.join(a, b)", "return str(Path(a) / b)", "REWRITE"),
]


@pytest.fixture
def hunks(blank):
    def between(olds, news):
        sources = [
            Source(FileChange(path, FILE, FILE), olds[path].encode(), text.encode())
            for path, text in news.items()
        ]
        return hunks_of(repo, sources)

    with Repo(str(blank.path)) as repo:
        yield between


def kinds(found):
    return " ".join(hunk.kind.name for hunk in found)


@pytest.mark.parametrize(("old", "new", "expected"), BODIES)
def test_a_hunk_is_sorted_by_the_words_that_it_gains_and_loses(
    hunks, old, new, expected
):
    assert kinds(hunks({"a.py": function(old)}, {"a.py": function(new)})) == expected


def test_code_that_moves_to_another_file_is_news_only_where_it_differs(hunks):
    moved = function("if a.g(b) > 1:\n    return False\nh(a, b)")
    changed = moved + "    if b:\n        return False\n"
    found = hunks({"a.py": moved, "b.py": "\n"}, {"a.py": "\n", "b.py": changed})
    assert (kinds(found), found[1].news) == ("RESTATED ADDITION", (5, 6))


def test_a_bare_assignment_in_a_new_branch_is_news(hunks):
    new = function("if a > b:\n    a = b\nreturn a")
    (hunk,) = hunks({"a.py": function("return a")}, {"a.py": new})
    assert hunk.news == (2, 3)


def test_a_new_function_is_broken_and_not_undone(hunks):
    (hunk,) = hunks({"a.py": "A = 1\n"}, {"a.py": "A = 1\n" + function("return a")})
    assert (kinds([hunk]), selection.is_worth_undoing(hunk)) == ("DEFINITION", False)
    assert [version.edit.how for version in hunk.breaks] == ["returned"]


@pytest.mark.parametrize(
    "line",
    [
        "Pair = tuple[A, B]",
        "T = TypeVar('T')",
        "class P(t.Protocol[T]):\n a: int\n def f(self): ...",
        "try:\n import a\nexcept ImportError:\n from b import a",
    ],
)
def test_what_is_for_type_checkers_and_importers_is_no_news(hunks, line):
    assert kinds(hunks({"a.py": "A = 1\n"}, {"a.py": f"A = 1\n{line}\n"})) == "RESTATED"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("f(a);", "f(a + 1);", "ADDITION"),
        ("f(a);", "g(a);", "EDIT"),
        ("function f(a = false) {", "function f(b?: boolean) {", "REWRITE"),
    ],
)
def test_other_languages_are_sorted_by_their_values(hunks, old, new, expected):
    assert kinds(hunks({"a.js": old}, {"a.js": new})) == expected


@pytest.mark.parametrize(
    ("edits", "passes_on_old_code", "probed"),
    [(1, True, 1), (2, True, 0), (19, False, 19), (20, False, 0)],
)
def test_edits_are_left_out_of_a_refactoring_or_a_sweep(
    hunks, edits, passes_on_old_code, probed
):
    old, new = (f"{name}(a)\npass\n" * edits for name in "gh")
    found = hunks({"a.py": old}, {"a.py": new})
    is_refactoring = selection.is_a_refactoring(found, passes_on_old_code)
    assert len(selection.worth_probing(found, is_refactoring)) == probed


@pytest.mark.parametrize(
    ("new", "expected"),
    [("a=1, *, b=None", "REWRITE"), ("a=2", "ADDITION"), ("a=2, b=None", "ADDITION")],
)
def test_a_new_parameter_is_no_news_but_a_new_default_is(hunks, new, expected):
    old, new = (f"def f({one}):\n    return a\n" for one in ("a=1", new))
    assert kinds(hunks({"a.py": old}, {"a.py": new})) == expected


@pytest.mark.parametrize(
    ("end", "expected"),
    [
        ("warn(''.join(c))", "RESTATED"),
        ("d = ''.join(c)\nraise E(d)", "RESTATED"),
        ("warn(''.join(c))\nreturn c", "ADDITION"),
        ("if c:\n    raise E(c)", "ADDITION"),
        ("h()", "ADDITION"),
    ],
)
def test_choosing_the_words_of_a_message_is_no_news(hunks, end, expected):
    old = function(f"c = []\n{end}")
    new = function(f"c = []\nif a:\n    c.append('too big')\n{end}")
    assert kinds(hunks({"a.py": old}, {"a.py": new})) == expected


def test_the_data_of_an_error_is_news(hunks):
    old, new = (function(f"c = {{'not found': {n}}}\nraise E(c)") for n in (400, 404))
    assert kinds(hunks({"a.py": old}, {"a.py": new})) == "ADDITION"


@pytest.mark.parametrize(
    ("new", "is_refactoring", "probed"),
    [
        ("'a', 'b'", True, 0),
        ("'a', 'b'", False, 1),
        ("'b'", True, 1),
        ("'a', 2", True, 1),
    ],
)
def test_more_names_in_a_table_are_left_out_of_a_refactoring(
    hunks, new, is_refactoring, probed
):
    found = hunks({"a.py": "A = {'a'}\n"}, {"a.py": f"A = {{{new}}}\n"})
    assert len(selection.worth_probing(found, is_refactoring)) == probed


@pytest.mark.parametrize(
    ("new", "passes_on_old_code", "undone"),
    [
        ("g(list(a))\npass\nh(b)", True, [True]),
        ("g(list(a))\npass\nh(b)\npass\nk(1)", True, [False, True]),
        ("g(list(a))\npass\nh(list(b))", True, [False, False]),
        ("g(list(a))\npass\nh(list(b))", False, [True, True]),
    ],
)
def test_a_cleanup_has_only_its_insertions_undone(
    hunks, new, passes_on_old_code, undone
):
    found = hunks({"a.py": function("g(a)\npass\nh(b)")}, {"a.py": function(new)})
    incidental = selection.has_incidental_edits(found, passes_on_old_code)
    assert [selection.is_worth_undoing(hunk, incidental) for hunk in found] == undone


@pytest.mark.parametrize(("edits", "expected"), [(9, False), (10, True)])
def test_so_has_a_large_change(hunks, edits, expected):
    old, new = (f"{name}(a)\npass\n" * edits for name in "gh")
    found = hunks({"a.py": old}, {"a.py": new})
    assert selection.has_incidental_edits(found, passes_on_old_code=False) == expected


def tried(found):
    """Whether each hunk is undone, and its breaks."""
    return [
        [
            *["undone"] * selection.is_worth_undoing(hunk),
            *(one.edit.how for one in hunk.breaks),
        ]
        for hunk in selection.worth_probing(found, is_refactoring=False)
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("if a > 1: pass", "if a > 1 and b: pass", "undone flipped clause-dropped"),
        ("if a > 1: pass", "if a > 10: pass", "undone flipped boundary-moved"),
        ("if a: pass", "if a.c and b: pass", "undone flipped" + " clause-dropped" * 2),
        ("pass", "g(a or '')", "undone dropped clause-dropped"),
        ("pass", "if a > math.log(b): pass", "undone flipped"),
        ("if a: pass", "if a and not IS_PYPY: pass", ""),
        ("pass", "# New in Python 3.8\nif hasattr(a, 'c'): pass", ""),
        ("pass", "if hasattr(a, 'c'): pass", "undone flipped"),
    ],
)
def test_only_what_a_test_of_this_change_could_pin_is_tried(hunks, old, new, expected):
    found = hunks({"a.py": function(old)}, {"a.py": function(new)})
    assert tried(found) == [expected.split()]


@pytest.mark.parametrize(("entries", "expected"), [(5, [["undone"]]), (40, [])])
def test_an_entry_in_a_long_table_is_data(hunks, entries, expected):
    rows = "".join(f"    {number}: 1,\n" for number in range(entries))
    old, new = (f"A = {{\n{rows}{more}}}\n" for more in ("", "    99: 2,\n"))
    assert tried(hunks({"a.py": old}, {"a.py": new})) == expected


@pytest.mark.parametrize(
    ("path", "head", "expected"),
    [
        ("a.py", "# This file is automatically generated by tools/make", []),
        ("a.go", "// Code generated by protoc. DO NOT EDIT.", []),
        ("a.py", "# Checks the keys that are generated by the server.", [["undone"]]),
    ],
)
def test_generated_files_are_left_out(hunks, path, head, expected):
    old, new = (f"{head}\na = {value}\n" for value in (1, 2))
    assert tried(hunks({path: old}, {path: new})) == expected


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("class A(Protocol)", []),
        ("class A(t.TypedDict)", []),
        ("class A", []),
        ("class A(Model)", [["undone"]]),
        ("@dataclass\nclass A", [["undone"]]),
    ],
)
def test_an_annotation_is_news_only_if_it_makes_a_field(hunks, head, expected):
    old = f"{head}:\n    a: int\n"
    assert tried(hunks({"a.py": old}, {"a.py": old + "    b: int\n"})) == expected
