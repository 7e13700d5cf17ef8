import random

import pytest

from gates.system.errors import UsageError
from gates.tasks.brief import brief_text, mark
from gates.tasks.ownership import clean_globs, covers, overlap
from gates.tasks.plan import MAX_TASKS
from gates.tasks.reading import parse_plan
from tests.world import ROOT

TEMPLATE = (ROOT / "gates/setup/templates/plan.md").read_text()


def task(name, more=""):
    return (
        f"## Task {name}: Title {name}\n"
        f"Goal: Do {name}.\nAcceptance: It works.\n{more}\n"
    )


def parse(text):
    return parse_plan("plan.md", text)


def fourth(more):
    return parse(task(1) + task(2) + task(3) + task(4, more)).tasks[3]


def error(text):
    with pytest.raises(UsageError) as raised:
        parse(text)
    return str(raised.value)


def test_the_template_is_a_plan():
    one, two = parse(TEMPLATE).tasks
    assert (one.owns, one.depends) == (("src/example/**", "tests/test_example.py"), ())
    assert (two.owns, two.depends) == (("**",), ("1",))


@pytest.mark.parametrize(
    "style",
    [
        *(
            "{}: {}",
            "**{}:** {}",
            "**{}**: {}",
            "__{}:__ {}",
            "*{}*: {}",
            "- **{}:** {}",
            "* {}: {}",
            "1. {}: {}",
        ),
        *(
            "**{}** \u2014 {}",
            "**{}.** {}",
            "**{}**\n{}",
            "### {}\n\n{}\n",
            "### {}:\n- {}",
            "{}:\n\n- {}\n",
            "> {}: {}",
        ),
        *(
            "- {}:\n  - {}",
            "{}:\n```\n{}\n```",
            "| {} | {} |",
            "## {}\n{}",
            "{}\u00a0:\t{}  ",
            "***{}:*** {}",
        ),
        *("\U0001f3af **{}:** {}", "- **\u2705 {}**: {}", "### \u26a0\ufe0f {}\n{}"),
    ],
)
@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_labels_as_people_write_them(style, case):
    fields = {
        "Goal": "Ship",
        "Depends on": "1",
        "Write ownership (globs)": "src/a.py",
        "Acceptance criteria": "Works",
    }
    body = "\n".join(
        style.format(case(label), value) for label, value in fields.items()
    )
    found = parse(f"{task(1)}## Task 2: Two\n{body}\n").tasks[1]
    assert ("Ship" in found.goal, found.depends, found.owns) == (
        True,
        ("1",),
        ("src/a.py",),
    )


@pytest.mark.parametrize(
    ("heading", "name", "title"),
    [
        ("## Task 7: Add it", "7", "Add it"),
        ("### **TASK 7 \u2014 Add it** ###", "7", "Add it"),
        ("# Task #7. Add it", "7", "Add it"),
        ("## [x] Task 7 - Add it", "7", "Add it"),
        ("## Task 2.1 Add it", "2.1", "Add it"),
        ("## Task cart-api: Add it", "cart-api", "Add it"),
        ("## Task B: Add it", "B", "Add it"),
        ("## Step 4: Add it", "4", "Add it"),
        ("## Phase 2 - Add it", "2", "Add it"),
        ("## T3: Add it", "T3", "Add it"),
        ("## API-12 Add it", "API-12", "Add it"),
        ("## 3) Add it", "3", "Add it"),
        ("## Task: Add it", "add-it", "Add it"),
        ("## Add `it`", "add-it", "Add it"),
        ("Task 7: Add it\n---", "7", "Add it"),
    ],
)
def test_headings(heading, name, title):
    (found,) = parse(f"Be kind.\n\n{heading}\nGoal: a\nAcceptance: b\n").tasks
    assert (found.id, found.title, found.line) == (name, title, 3)


@pytest.mark.parametrize(
    "text",
    [
        "## Task 2: B\n**Goal:** b. **Depends on:** 1 \u00b7 "
        "**Size:** 3 days | **Acceptance:** c",
        "## Task 2: B (depends on Task 1)\nObjective: b\nDone when: c",
        "## Task 2: B\nGoal: b\n> **Prerequisites:** Task 1\nDefinition of done: c",
    ],
)
def test_other_ways_to_state_a_dependency(text):
    assert parse(task(1) + text).tasks[1].depends == ("1",)


def test_steps_inside_a_task_are_not_tasks():
    assert [
        found.id
        for found in parse(
            task(1, "### Step 1: Test\n### Step 2: Build") + task(2)
        ).tasks
    ] == ["1", "2"]


def test_a_brief_holds_the_shared_text_and_one_task():
    plan = parse(
        "# Shop\n**Goal:** Sell.\n## Task list\nNo floats.\n## Phase 1\n"
        "### Task 1: A\nGoal: a\n#### Details\nFirst only.\nAcceptance: x\n"
        "## Phase 2\nLater.\n"
        "### Task 2: B\nGoal: b\nAcceptance: y\n## Acceptance\nOverall.\n"
        "## Constraints\nNo globals.\n"
    )
    one, two = (brief_text(plan, found) for found in plan.tasks)
    assert all(
        text in one for text in ("Sell.", "No floats.", "No globals.", "First only.")
    )
    assert not any(text in one for text in ("Task 2", "Later.", "Overall."))
    assert (
        two.endswith("No globals.\n\n### Task 2: B\nGoal: b\nAcceptance: y\n")
        and "First only." not in two
    )


def test_code_and_comments_are_not_structure():
    quoted = "````md\n```\n## Task 9: No\nDepends on: 8\n```\n````\n"
    quoted += "<!--\n## Task 8: No\n-->\n- ~~~\n  # Task 7\n  ~~~"
    plan = parse(task(1, quoted) + task(2))
    assert [(found.id, found.depends) for found in plan.tasks] == [("1", ()), ("2", ())]
    assert quoted in plan.tasks[0].text


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        *(
            (none, "")
            for none in (
                "none",
                "None.",
                "\u2014",
                "n/a",
                "",
                "nothing (it can start at once)",
            )
        ),
        *(
            (both, "13")
            for both in (
                "1, 3",
                "Task 1 and Task 3.",
                "Tasks 1 & 3",
                "#1 #3",
                "`1`; **3**",
                "1,\n3",
            )
        ),
        *(
            (span, "123")
            for span in (
                "1-3",
                "Tasks 1\u20133",
                "1 to 3",
                "steps 1 through 3",
                "Task 1 to Task 3",
            )
        ),
        *(
            (every, "123")
            for every in ("all previous tasks", "All of the above.", "all")
        ),
        ("[Task 2](#task-2-title-2) (for its 3 types)", "2"),
        ("Title 2", "2"),
        ("Task 1 must be merged first.", "1"),
        ("None; it can run beside Task 2", ""),
        ("\n- Task 1: the parser\n\n- Task 2 - the lexer\n\nThen do 3 things.", "12"),
        ("1\n\n- [ ] Write 2 tests", "1"),
        ("1\n**Files:** 2 of them", "1"),
        ("1 <!-- and 2? -->", "1"),
    ],
)
def test_dependencies(written, expected):
    assert fourth(f"Depends on: {written}").depends == tuple(expected)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("src/, ./b.py and c.py.", ["src/**", "b.py", "c.py"]),
        ("`my docs/a.md` (not `b.md`), `*.toml`", ["my docs/a.md", "**/*.toml"]),
        (
            "\n- src/** - all of it\n- README\n- app/(auth)/[id]/",
            ["src/**", "README", "app/(auth)/[id]/**"],
        ),
        (
            "\n- Create: `a.py`\n- Modify: b.py\n- c.py: the parser",
            ["a.py", "b.py", "c.py"],
        ),
        (
            "\n```text\n# sources\nsrc/__init__.py\n\nMakefile  # targets\n"
            "```\nNo more.",
            ["src/__init__.py", "Makefile"],
        ),
        ("src\\demo\\a.py, src/a\\_b/\\*.py", ["src/demo/a.py", "src/a_b/*.py"]),
        ("**src/a.py**, **/b/**", ["src/a.py", "**/b/**"]),
        (
            "`src/a.py:12-40`, `tests/t.py::test_a`, `b.py#L3`",
            ["src/a.py", "tests/t.py", "b.py"],
        ),
        ("src/{a,b}.py, {x, y}/", ["src/a.py", "src/b.py", "x/**", "y/**"]),
        ("none", []),
        (".", ["**"]),
        ("", ["**"]),
    ],
)
def test_write_ownership(written, expected):
    assert list(fourth(f"Write ownership: {written}").owns) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            task(1, "Depends on: 2") + task(2, "Depends on: 1"),
            ":4: these tasks wait for each other: 1 -> 2 -> 1.",
        ),
        (task(1, "Depends on: 1"), ":4: these tasks wait for each other: 1 -> 1."),
        (
            task(1) + task(2, "Depends on:\n- 1\n- 7"),
            ':10: task 2 depends on "7", which is not a task.',
        ),
        (task("a") + task("A"), ":5: line 1 has the id A too."),
        (task(1) + "## Task 2: B\nAcceptance: x\n", ":5: task 2 has no Goal."),
        (
            "## A\nGoal: a\nAcceptance: x\n## B\nJust prose.\n",
            ":4: task b has no Goal.",
        ),
        ("## Task 1\n**Goal:**\n\n**Acceptance:** x\n", ":1: task 1 has no Goal."),
        ("## Task 1\nGoal: a\n", ":1: task 1 has no Acceptance."),
        (
            task(1) + task(2, "Depnds on: 1"),
            ':8: unknown label "Depnds on". Did you mean "Depends on"?',
        ),
        (task(1, "```") + task(2), ":4: this code block never ends."),
        (task(1, "<!-- later") + task(2), ":4: this comment never ends."),
        (task(1, "Write ownership: `../x`"), ":4: ../x uses `..`."),
        (task(1, "Write ownership: `!src/a.py`"), ":4: !src/a.py uses !"),
        (task(1) + "**Task 2: B**\nGoal: b\n", ":6: task 1 has a second Goal."),
        (
            "\x1b[1m" + task(1) + task(2),
            ":1: this line holds a terminal's colour codes.",
        ),
        ("# Notes\n", ":1: no task was found."),
        ("", ":1: no task was found."),
        (
            "".join(map(task, range(MAX_TASKS + 1))),
            f":{MAX_TASKS * 4 + 1}: this is over the limit of 500 tasks.",
        ),
    ],
    ids=range(18),
)
def test_errors_have_their_line(text, expected):
    assert f"plan.md{expected}" in error(text)


def test_formatting_is_not_a_change_of_text():
    def digest(text):
        plan = parse(text)
        return mark(plan, plan.tasks[0])["text"]

    plain = task(1, "- [ ] Return a + b")
    assert digest(plain) == digest(
        task(1, "* [x] Return a\n  + b".replace("\n  +", "  +")).replace(
            "\n", " \r\n\r\n"
        )
    )
    assert digest(plain) == digest(task(1, "-\u00a0[ ] Return a + b\n\n---  "))
    assert digest(plain) != digest(plain.replace("a + b", "a * b"))


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("src/demo/", "src/demo2/", False),
        ("src/demo", "src/demo2", False),
        ("src/**", "src/a.py", True),
        ("src/demo", "src/demo/a.py", True),
        ("etc/conf.d", "etc/conf.d/**/x", True),
        ("src/*.py", "src/*.js", False),
        ("src/a*.py", "src/*b.py", True),
        ("*.py", "docs/index.md", False),
        ("*.py", "*.md", False),
        ("*.py", "src/demo", True),
        ("README.md", "src/", False),
        ("Src/A.py", "src/a.py", True),
    ],
)
def test_overlap(one, other, expected):
    one, other = [*clean_globs(one)], [*clean_globs(other)]
    assert overlap(one, other) == overlap(other, one) == expected


def test_globs_that_cover_one_path_overlap():
    rng, folders = random.Random(1), ["a", "ab", "b", "[c]"]
    files = ["a.py", "ab.py", "b.md"]
    parts = [*folders, "*", "**", "a*", "?"]
    paths = [
        f"{one}{two}{name}"
        for one in ["", "a/", "ab/", "[c]/"]
        for two in ["", "a/", "b/"]
        for name in files
    ]
    globs = {
        next(
            clean_globs(
                "/".join(
                    [
                        *rng.choices(parts, k=rng.randrange(3)),
                        rng.choice([*parts, *files, "*.py", "a*.*"]),
                    ]
                )
            )
        )
        for _ in range(150)
    }
    owned = {glob: set(filter(covers([glob]), paths)) for glob in globs}
    sharing = [
        (one, other) for one in globs for other in globs if owned[one] & owned[other]
    ]
    assert len(sharing) > 500
    assert [pair for pair in sharing if not overlap([pair[0]], [pair[1]])] == []


def test_fuzzed_plans_parse_or_name_a_line():
    rng, parsed = random.Random(8), 0
    pieces = [
        *"\n\r\t\0`*#-:|\\([{!/.\u2028\u0130\u00df\u00b2",
        "```",
        "<!--",
        "-->",
        "\n---\n",
        "\n## ",
        "\n# ",
        "Task ",
    ]
    pieces += [
        "\nDepends on: ",
        "\nWrite ownership: ",
        "\nGoal:",
        "1-2",
        "**",
        "\n- ",
        "\n### Goal\n",
    ]
    for _ in range(1000):
        text = TEMPLATE
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(text))
            text = (
                text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 0, 1, 30]) :]
            )
        try:
            plan = parse(text)
        except UsageError as refusal:
            assert (
                0 < int(str(refusal).split(":")[1]) <= len(text.splitlines())
                and str(refusal).isprintable()
            )
            continue
        parsed += 1
        ids = [found.id for found in plan.tasks]
        assert len(set(ids)) == len(ids)
        for found in plan.tasks:
            assert found.goal and set(found.depends) <= set(ids) - {found.id}
            assert covers(found.owns)("src/a.py") <= overlap(found.owns, ["src/a.py"])
    assert parsed > 330
