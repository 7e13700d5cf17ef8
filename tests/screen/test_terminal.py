"""The real command at a terminal."""

import json

from tests.screen.scene import CART, agents_object, stage_coupons
from tests.screen.terminal import WHITE, Terminal


def my_record(clone, outcome):
    texts = [(clone.path / path).read_text() for path in clone.records()]
    found = [json.loads(text)["statement"]["predicate"] for text in texts]
    (mine,) = [
        one
        for one in found
        if one["reviewer"]["kind"] == "person" and one["outcome"] == outcome
    ]
    return mine


def test_a_crash_a_request_for_changes_and_a_second_visit(solo):
    stage_coupons(solo)
    solo.stage({"src/sly.py": "title = '\x1b]0;owned\x07'\n"})
    agents_object(solo)
    with Terminal(solo, background=WHITE) as terminal:
        terminal.wait_for("still ships free")
        # All at once: no letter of the finding may act as a command.
        terminal.type("cquiet leak\r/owned\r")
        terminal.wait_for("\\x1b")
    assert b"]0;owned\x07" not in terminal.output
    assert b"48;2;220;255;225" in terminal.output  # an added line, on a light ground

    with Terminal(solo) as terminal:
        terminal.wait_for("Your draft is back")
        terminal.type("s\r")
        assert terminal.exit_code() == 0
    (finding,) = my_record(solo, "changes-requested")["findings"]
    assert (finding["path"], finding["line"]) == (CART, 27)
    assert finding["message"] == "quiet leak"
    assert not list((solo.path / ".git/gates/drafts").iterdir())

    solo.stage({CART: "# Carts\n" + (solo.path / CART).read_text()})
    with Terminal(solo, {"NO_COLOR": "1"}) as terminal:
        terminal.wait_for("is it fixed?")
        terminal.type("ysaeIt is meant.\r\r")
        assert terminal.exit_code() == 0
    assert b"48;2;" not in terminal.output and b"38;" not in terminal.output
    approval = my_record(solo, "approved")
    assert approval["summary"] == "It is meant."
    findings = [(one["status"], one["line"]) for one in approval["findings"]]
    assert findings == [("resolved", 28)]


def test_a_dumb_terminal_is_asked_questions(solo):
    solo.stage({"a.py": "x = 1\0\nhidden = 2\n"})
    with Terminal(solo, {"TERM": "dumb", "GIT_PAGER": "cat"}) as terminal:
        terminal.wait_for("[q]uit")
        terminal.type("q\n")
        assert terminal.exit_code() != 0
    assert b"x = 1\\x00" in terminal.output and b"hidden = 2" in terminal.output
    assert solo.records() == []


def test_questions_ask_about_each_open_finding(solo):
    solo.stage({"a.py": "x = 1\n"})
    request = ["--request-changes", "--summary=No", "--finding=important:a.py:1:Why 1"]
    solo.gates("review-record", *request)
    solo.stage({"a.py": "y = 0\nx = 1\n"})
    with Terminal(solo, {"TERM": "dumb", "GIT_PAGER": "cat"}) as terminal:
        terminal.wait_for("a.py:2: Why 1")
        terminal.type("o\na\n")
        terminal.wait_for("yours is still open")


def test_a_second_screen_is_refused_and_a_kill_restores_the_terminal(solo):
    solo.stage({"a.py": "x = 1\n"})
    with Terminal(solo) as first:
        first.wait_for("a.py")
        with Terminal(solo) as second:
            second.wait_for("open in another terminal")
        first.terminate()
        assert first.exit_code() != 0
    assert b"\x1b[?1049l" in first.output


def test_an_author_hears_before_signing_that_their_approval_will_not_count(blank, bob):
    policy = 'version = 1\n[[rule]]\nwhen = "always"\npeople = 1\n'
    blank.adopt(bob, policy=policy).stage({"a.py": "x = 1\n"})
    with Terminal(blank) as terminal:
        terminal.wait_for("a.py")
        terminal.type("sa")
        terminal.wait_for("will not count")
