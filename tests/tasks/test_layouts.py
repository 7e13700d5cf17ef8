import graphlib
import random

import pytest

from gates.system.errors import UsageError
from gates.tasks.brief import brief_text, find_task, mark
from gates.tasks.reading import parse_plan
from tests.tasks.layouts import IDS, KIRO, LAYOUTS, SPEC_KIT


def parse(text):
    return parse_plan("plan.md", text)


def ids(text):
    return " ".join(task.id for task in parse(text).tasks)


def links(text):
    """Like `b<a c<a,b`."""
    tasks = [task for task in parse(text).tasks if task.depends]
    return " ".join(f"{task.id}<{','.join(task.depends)}" for task in tasks)


def boxes(*texts):
    return "".join(f"- [ ] {text}\n" for text in texts)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n\n"])
def test_tasks_files_and_order(layout, newline):
    first, second, third = parse(LAYOUTS[layout].replace("\n", newline)).tasks
    assert [first.id, second.id, third.id] == IDS[layout]
    assert first.title.startswith("Add discount")
    assert first.owns == ("src/checkout/discount.py", "tests/test_discount.py")
    assert second.owns == ("src/checkout/tax.py", "tests/test_tax.py")
    assert third.owns == ("**",)
    assert first.depends == () and second.id in third.depends
    assert second.depends == (() if layout == "spec-kit" else (first.id,))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_brief_holds_the_shared_text_the_phase_and_one_task(layout):
    plan = parse(LAYOUTS[layout] + "\n## Constraints\nNo floats.\n")
    _, second, third = (brief_text(plan, task) for task in plan.tasks)
    for brief in (second, third):
        assert "whole cents" in brief and "No floats" in brief
        assert "Add discount" not in brief and "Notes" not in brief
    assert "Take a tenth" in second and "Take a tenth" not in third
    assert "Check it all" not in second and "Both work" not in second


@pytest.mark.parametrize("layout", LAYOUTS)
def test_ticks_change_no_digest(layout):
    before = parse(LAYOUTS[layout])
    text = LAYOUTS[layout].replace("[ ]", "[x]").replace("all\n", "all \u2705 done\n")
    after = parse(text)
    assert [mark(after, task) for task in after.tasks] == [
        mark(before, task) for task in before.tasks
    ]
    assert after.tasks[0].ticked == (layout != "superpowers")


def test_the_digests_of_a_labelled_task_are_those_of_the_first_release():
    plan = parse(
        "## Task 1: Add\n**Goal:** Add numbers.\nAcceptance:\n- [ ] It adds.\n"
    )
    assert mark(plan, plan.tasks[0]) == {
        "plan": "plan.md",
        "id": "1",
        "title": "9fd728c66c9a256b",
        "goal": "011578f7b8f37f0f",
        "text": "1257c47aaf7342a3",
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (boxes("**T001** a", "T002: b", "[P] T002a c", "SC-001: d"), "T001 T002 T002a"),
        ("### - [x] T001 a\n- [ ] b\n#### T002: c [P]\n", "T001 T002"),
        ("### Task 1: Group\n" + boxes("T001 a", "T002 b"), "T001 T002"),
        ("- **T001** a\n- T002 b\n", "T001 T002"),
        (boxes("T001 a", "T002 b", "T001 c"), "T001 T002 T001-2"),
        (boxes("~~T001 a~~", "T002 ~~b~~", "T003 c ~~d~~"), "T003"),
        (boxes("1. a", "2. b", "2.1 c", "2.2* d", "3. e"), "1 2.1 2.2 3"),
        ("- [-] 1. a\n  - [ ] 1. step\n  - [ ] 2. step\n- [~] 2. b\n", "1 2"),
        ("## Tasks\n### 1. Group\n" + boxes("1.1 (P) a", "1.2 b"), "1.1 1.2"),
        (boxes("~~1. a~~", "1.1 b", "2. c"), "2"),
        (boxes("Task 1: a", "Task 2: b"), "1 2"),
        ("## Task 1: a\n### Task 1a: b\n## Task 2: c\n## Task 2.5: d\n", "1a 2 2.5"),
        ("## Chunk 1\n### \u4efb\u52a1 1\uff1aa\n### Tarea 2: b\n", "1 2"),
        ("## Task 1: a\nGoal: a\nAcceptance: b\n## Task 2: c\nJust prose.\n", "1 2"),
        ("## Task 1: a\n**Goal:** a\n**Files:** `a.py`\n", "1"),
        ("## Step 1: a\nFiles: a.py\n## Step 2: b\n", "1 2"),
        ("## Phase 1\n- [ ] a\n  - [ ] b\n- [ ] c\n## Done\n- [ ] d\n", "1 2"),
        ("## Task 1: a\n```markdown\n```sh\nx\n```\n```\n## Task 2: b\n", "1 2"),
    ],
)
def test_which_lines_are_tasks(text, expected):
    assert ids(text) == expected


WAVES = '```json\n{"waves": [{"tasks": ["1", "3"]}, {"tasks": ["2", "9"]}]}\n```\n'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (boxes("T1 a", "T2 [P] b", "T3 [P] c", "T4 d"), "T2<T1 T3<T1 T4<T2,T3"),
        (boxes("T1 [P] a") + "## Next\n" + boxes("T2 [P] b"), "T2<T1"),
        (boxes("T1 a", "T2 b", "T3 (depends on T1)", "T4"), "T2<T1 T3<T1 T4<T2,T3"),
        (
            "## A\n" + boxes("T1", "T2") + "## B\n" + boxes("T3 (depends on T1)"),
            "T2<T1 T3<T1,T2",
        ),
        (boxes("T1 a (depends on T3)", "T2 b", "T3 c"), "T1<T3 T3<T2"),
        ("## Task 1\n## Task 2\n**Depends on:** none\n## Task 3\n", "3<1,2"),
        ("## Task 1\n## Task 2\nDependencies: python 3\n## Task 3\n", "2<1 3<2"),
        (boxes("1. a", "2. b", "3. c", "4. d") + "## Graph\n" + WAVES, "2<1,3 4<2"),
    ],
)
def test_order(text, expected):
    assert links(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("in app/(shop)/[id]/page.tsx.", ["app/(shop)/[id]/page.tsx"]),
        ("in `package.json` and lib/errors/", ["**/package.json", "lib/errors/**"]),
        ("(src/a.py:12) and /Users/ann/shop/b.py", ["src/a.py", "**/b.py"]),
        ("GET /api/users and/or https://example.com/a.html, v1.2", ["**"]),
        ("in ../other/a.py", ["**"]),
        ("a.py\n  - Write ownership: `src/`", ["src/**"]),
    ],
)
def test_the_files_that_a_box_names(text, expected):
    assert list(parse(boxes(f"T001 Do it {text}")).tasks[0].owns) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (boxes("T1 (depends on T2)", "T2 (depends on T1)"), ":1: these tasks wait"),
        ("## Task 1: a\n```sh\n## Task 2: b\n```\n## Task 3: c\n", ":3: task 2 is in"),
        (boxes(*(f"T{n} a" for n in range(501))), ":501: this is over the limit"),
        ("## A\nGoal: a\nAcceptance:\n- [ ] b\n## B\nGoal: c\n", "has no Acceptance"),
    ],
    ids=range(4),
)
def test_errors(text, expected):
    with pytest.raises(UsageError, match=expected):
        parse(text)


def test_a_task_with_parts_names_them():
    with pytest.raises(UsageError, match=r"Name one: 1\.1, 1\.2"):
        find_task(parse(KIRO), "1")
    assert find_task(parse(SPEC_KIT), "t002").id == "T002"


def test_fuzzed_plans_can_be_worked_through_or_name_a_line():
    chance = random.Random(2)
    pieces = [*"\n`*#-:[]~.\0", "```", "\n## ", "\n- [ ] ", "T001 ", "1.1 ", "[P] "]
    pieces += ["(depends on T003)", "\nDepends on: 2", "\n### Task 2: ", WAVES, "  "]
    for _ in range(600):
        text = chance.choice(list(LAYOUTS.values()))
        for _ in range(chance.randint(1, 8)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(pieces) + text[at:]
        try:
            tasks = parse(text).tasks
        except UsageError as refusal:
            assert 0 < int(str(refusal).split(":")[1]) <= text.count("\n") + 1
            continue
        graph = {task.id: task.depends for task in tasks}
        assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(tasks)


def test_a_box_owns_a_folder_that_it_names_but_not_a_file_that_it_refers_to():
    text = boxes("T1 Restyle src/app and README.md per docs/style.md")
    (task,) = parse(text).tasks
    assert [glob.rstrip("/*") for glob in task.owns] == ["src/app", "**/README.md"]
