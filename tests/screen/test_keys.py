"""The screen, driven by keys and the mouse."""

import asyncio
import functools
import random

import pytest
from textual import events

from gates.repo.git import Repo
from gates.screen.app import ReviewApp
from gates.screen.assignment import SURVIVED, Remark
from gates.screen.palette import ON_DARK
from gates.screen.visit import Visit
from gates.trust.record import Finding
from tests.scenes import built_once
from tests.screen.scene import LINES, assignment

REMARKS = (
    Remark("b.py", 2, "critical", "Divides [b]by[/b] zero", ("qa", "code")),
    Remark("same.py", 40, SURVIVED, "No test notices", ("probe",)),
)


@pytest.fixture
@built_once
def edited(blank):
    blank.commit({"a.py": LINES, "same.py": LINES})
    text = LINES.replace("n30 = 30", "n30 = 31").removesuffix("n60 = 60\n")
    blank.stage({"a.py": text, "b.py": "x = 0\ny = 1 / x\n"})
    return blank


class Person:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        # A click would otherwise sleep until the processor looks idle.
        pilot.pause = functools.partial(pilot.pause, delay=0)

    async def press(self, *keys):
        for key in keys:
            self.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await self.pilot.pause()
        taken = asyncio.ensure_future(self.app.typed_ahead.join())
        while self.app.is_running and not taken.done():  # A key may end the app.
            await asyncio.wait([taken], timeout=0.01)
        taken.cancel()
        await self.pilot.pause()

    async def click(self, words, times=1):
        y, line = [(y, x) for y, x in enumerate(self.lines()) if words in x][-1]
        await self.pilot.click(offset=(line.index(words), y), times=times)
        await self.press("f12")

    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    def sees(self, *words):
        return all(word in "\n".join(self.lines()) for word in words)


def review(clone, script, size=(80, 24), **more):
    """Runs the script, and gives the report that it signs."""

    async def run(app):
        async with app.run_test(size=size) as pilot:
            await pilot.pause(0)
            await script(Person(pilot))

    with Repo(str(clone.path)) as repo:
        app = ReviewApp(Visit(repo, assignment(repo, **more)), ON_DARK)
        asyncio.run(run(app))
    return app.return_value


def places(report):
    return [(one.place, one.severity, one.message) for one in report.findings]


def test_it_opens_on_the_first_finding_and_steps_through_them(edited):
    async def script(me):
        assert me.sees("y = 1 / x", "critical · qa, code", "Divides [b]by[/b] zero")
        assert all(key in me.lines()[-1] for key in ("add finding", "sign", "quit"))
        await me.press("a", "enter", "n")
        assert me.sees("critical · you")
        await me.press("n")
        assert me.sees("same.py", "n40 = 40", "No test notices")
        await me.press("s", "a")
        assert me.sees("only minor findings", "(*) Request changes", "It will block")
        await me.press("enter")

    report = review(edited, script, remarks=REMARKS)
    assert places(report) == [("b.py:2", "critical", REMARKS[0].text)]
    assert not report.approved and report.summary == REMARKS[0].text


def test_findings_land_on_the_line_under_the_cursor(edited):
    async def script(me):
        await me.press(*"jjjj")
        (marked,) = [line for line in me.lines() if line.startswith(">")]
        assert "- n30 = 30" in marked
        await me.press("c", *"was", "tab", "enter")
        await me.press("end", "c", *"last", "tab", "enter")
        await me.press("home", "c", *"dropped", "escape")
        await me.press("n", "d", "u", "s", "enter")
        assert me.sees("Choose first", "2 files not marked as read")
        await me.press("a")
        assert me.sees("Still needed: Bo", "M a.py", "A b.py")
        await me.press("enter")

    report = review(edited, script, forecast=lambda _: ["Still needed: Bo"])
    assert places(report) == [("a.py:59", "minor", "last"), ("a.py:30", "minor", "was")]
    assert report.approved and [one.id for one in report.findings] == ["1.1", "1.2"]


def test_reading_on_context_search_and_leaving(edited):
    async def first(me):
        assert me.sees("Fix the sum", "The brief")
        await me.press("space")
        assert me.sees("26 unchanged lines") and not me.sees("n1 = 1")
        await me.press("enter")
        assert me.sees("n1 = 1")
        await me.press("slash", *"1 / X", "enter")
        assert me.sees("file 2 of 2")
        await me.press("escape", "space")
        assert me.sees("file 1 of 2", "1 of 2 read")
        await me.press("c", *"half a th", "ctrl+c")

    async def second(me):
        assert me.sees("Your draft is back", "file 1 of 2", "half a th")
        await me.press("end", "space")
        assert me.sees("You have read every file")
        await me.press("q")

    visit = functools.partial(review, messages=("Fix the sum",), brief="The brief")
    assert visit(edited, first) is None and visit(edited, second) is None


def test_the_mouse(edited):
    async def script(me):
        await me.click("26 unchanged lines")
        assert me.sees("n1 = 1")
        await me.click("b.py")
        await me.click("x = 0", times=2)
        await me.press(*"zero")
        await me.click("critical")
        await me.click("done")
        await me.click("sign  ")
        await me.click("enter")

    report = review(edited, script, size=(120, 30))
    assert places(report) == [("b.py:1", "critical", "zero")]


def test_a_second_visit_shows_what_is_new_and_asks_about_each_finding(edited):
    answered = edited.git("write-tree")
    edited.stage({"b.py": "import sys\nx = 2\ny = 1 / x\n"})
    earlier = (
        Finding("1.1", "critical", "", "b.py", 3, "By zero"),
        Finding("1.2", "important", "", "a.py", 30, "Off by one"),
    )

    async def script(me):
        assert me.sees("- x = 0", "0 of 1 read", "2 to answer")
        asked = next(y for y, line in enumerate(me.lines()) if "is it fixed?" in line)
        assert "y = 1 / x" in me.lines()[asked - 1]
        await me.press("y", "s")
        assert me.sees("Off by one", "n30 = 31", "First say whether")
        await me.press("o", "w")
        assert me.sees("- n30 = 30", "1 of 2 read")
        await me.press("s", "enter")

    report = review(edited, script, earlier=earlier, last_answered=answered)
    assert [one.status for one in report.findings] == ["resolved", "open"]
    assert not report.approved


@pytest.mark.parametrize("is_empty", [False, True])
def test_no_run_of_keys_breaks_it(edited, is_empty):
    answered = edited.git("rev-parse", "HEAD^{tree}")
    if is_empty:
        edited.commit()
    keys = [*"cadunpyoweEvifsjkGx", "space", "enter", "escape", "escape", "tab"]
    keys += ["left", "slash", "question_mark", "pagedown"]
    chance = random.Random(7)

    async def script(me):
        for key in chance.choices(keys, k=150):
            would_sign = key == "enter" and me.sees("Your verdict")
            await me.press("escape" if would_sign else key)
        assert me.app.is_running

    gone = Finding("1.1", "minor", "", "gone.py", 9, "Gone")
    more = {"remarks": REMARKS, "earlier": (gone,), "last_answered": answered}
    assert review(edited, script, size=(60, 12), **more) is None
