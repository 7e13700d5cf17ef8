"""`gates review-record` and `gates trust`."""

import json
import os
import pty
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.gate.scene import EDITED, FAILING, keys_of
from tests.reviews.scene import predicates
from tests.world import BIN, FEATURE, PANEL, PASSING


def predicate(clone):
    (path,) = clone.records()
    return json.loads((clone.path / path).read_text())["statement"]["predicate"]


def at_a_terminal(clone, answers, *options, meanwhile=lambda: None, pager="cat"):
    """Types `answers` once it asks. Returns its exit code and the screen."""
    ours, theirs = pty.openpty()
    env = {**clone.machine.env, "GIT_PAGER": pager, "NO_COLOR": "1"}
    process = subprocess.Popen(
        [BIN / "gates", "review-record", "--plain", *options],
        cwd=clone.path,
        env=env,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
    )
    os.close(theirs)
    screen = b""
    while b"[q]uit" not in screen and b"still open?" not in screen:
        screen += os.read(ours, 65536)
    meanwhile()
    os.write(ours, answers.encode())
    try:
        while more := os.read(ours, 65536):
            screen += more
    except OSError:
        pass  # Linux reports the end of a terminal as an error.
    os.close(ours)
    return process.wait(), screen.decode()


def test_at_a_terminal_it_signs_the_tree_that_it_showed(solo):
    solo.stage(
        {
            **FEATURE,
            "src/sly.py": "hidden = '\x1b[8m'\n",
            ".gitattributes": "*.py -diff\n",
        }
    )
    solo.git("config", "core.attributesFile", solo.path / ".gitattributes")
    code, screen = at_a_terminal(
        solo,
        "a\nLooks right\n",
        meanwhile=lambda: solo.stage({"src/app.py": "evil = 1\n"}),
    )
    assert code == 0
    assert "+    return a + b" in screen
    assert "\x1b" not in screen
    assert "moved on" in screen
    assert predicate(solo)["summary"] == "Looks right"
    assert "Changed since: src/app.py" in solo.gates("check", code=1).stderr


def test_at_a_terminal_a_request_takes_findings_and_quitting_signs_nothing(solo):
    solo.stage(FEATURE)
    for way_out in ("q\n", "\x04"):
        assert at_a_terminal(solo, way_out)[0] == 1
    assert not solo.records()
    _, screen = at_a_terminal(
        solo, "what\nr\nFix it\nimportant:nowhere.py:1:x\nminor:src/app.py:1:Name\n\n"
    )
    assert "there is no file nowhere.py" in screen
    assert [(f["path"], f["message"]) for f in predicate(solo)["findings"]] == [
        ("src/app.py", "Name")
    ]


def test_a_second_visit_shows_what_is_new_and_the_findings_of_others(team, bob):
    team.git("switch", "-qc", "topic")
    team.commit(FEATURE)
    team.agents_report("--branch", names=PANEL[:2], report=FAILING)
    finding = "--finding=important:src/app.py:1:Name it well"
    team.by(bob).gates(
        "review-record", "--branch", "--request-changes", "--summary=No", finding
    )
    team.commit({"src/nul.py": "# \0\nnew = 1\n"})
    code, screen = at_a_terminal(team.by(bob), "y\na\n\n", "--branch")
    assert code == 0 and "+new = 1" in screen and "return a + b" not in screen
    assert screen.count(FAILING["findings"][0]["message"]) == 1
    assert "bob@example.com requested" not in screen
    team.gates("verify", "main..HEAD")
    (closed,) = predicates(team)["bob@example.com"]["findings"]
    assert (closed["id"], closed["status"]) == ("bob-1.1", "resolved")


@pytest.mark.parametrize("pager", ["false", "kill -INT $PPID; cat"])
def test_a_pager_that_fails_or_gets_ctrl_c_still_shows_the_diff(solo, pager):
    solo.stage(FEATURE)
    code, screen = at_a_terminal(solo, "a\n\n", pager=pager)
    assert (code, screen.count("+    return a + b")) == (0, 1)


def test_the_statement_names_the_trees_without_reviews(solo):
    solo.stage(FEATURE)
    tree, base = (
        solo.git("write-tree"),
        solo.git("rev-parse", "HEAD", "HEAD^{tree}").split(),
    )
    solo.approve()
    solo.approve("--tree", solo.git("write-tree"))
    solo.approve("--tree", tree[:8])
    signed = json.loads((solo.path / solo.records()[0]).read_text())["statement"]
    assert signed["_type"] == "https://in-toto.io/Statement/v1"
    assert signed["subject"][0]["digest"] == {"gitTree": tree}
    assert [signed["predicate"]["baseCommit"], signed["predicate"]["baseTree"]] == base
    assert signed["predicate"]["files"][0]["new"] == "100644 " + solo.git(
        "rev-parse", ":src/app.py"
    )


def test_with_a_tree_that_has_moved_on_nothing_is_signed(solo):
    solo.stage(FEATURE)
    tree = solo.git("write-tree")
    solo.stage(EDITED)
    assert (
        "moved on"
        in solo.gates("review-record", "--approve", "--tree", tree, code=1).stderr
    )
    assert not solo.records()


@pytest.mark.parametrize("variable", ["CLAUDECODE", "AI_AGENT"])
def test_in_an_agents_shell_it_signs_only_with_an_explicit_key(solo, alice, variable):
    solo.stage(FEATURE)
    assert (
        variable
        in solo.gates("review-record", "--approve", env={variable: "1"}, code=1).stderr
    )
    solo.gates(
        "review-record",
        "--reviewer",
        PANEL[0],
        "--report",
        "-",
        stdin=json.dumps(PASSING),
        env={variable: "1"},
        code=1,
    )
    assert not solo.records()
    solo.gates(
        "review-record",
        "--approve",
        "--key",
        keys_of(alice) / "person",
        env={variable: "1"},
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "Give a verdict"),
        (["--request-changes"], "--summary"),
        (["--approve", "--reviewer", "x"], "go together"),
        (["--approve", "--key", "nowhere"], "no key file"),
        (["--approve", "--key", "README.md"], "not an Ed25519"),
        (["--approve", "--finding", "critical:src/app.py:1:x"], "only minor"),
        (["--approve", "--finding", "minor:src/app.py:99:x"], "no line 99"),
        (
            ["--approve", "--finding", "huge:src/app.py:1:x"],
            "critical, important, minor",
        ),
        (["--approve", "--finding", "just words"], "SEVERITY:PATH:LINE:TEXT"),
        (["--reviewer", "x", "--report", "nowhere"], "Cannot read nowhere"),
        (["--reviewer", "x", "--report", "README.md"], "JSON report"),
    ],
)
def test_wrong_usage_signs_nothing(solo, options, words):
    solo.stage(FEATURE)
    assert words in solo.gates("review-record", *options, code=2).stderr
    assert not solo.records()


def test_only_a_branch_review_may_be_empty(solo):
    assert (
        "Nothing is staged" in solo.gates("review-record", "--approve", code=2).stderr
    )
    solo.commit()
    solo.approve("--branch", "HEAD~1")
    assert predicate(solo)["files"] == []


def test_code_computes_the_outcome_and_a_rejection_sticks(solo):
    solo.stage(FEATURE)
    solo.agents_report(names=PANEL[:1], report={**FAILING, "quality": "pass"})
    assert predicate(solo)["outcome"] == "changes-requested"
    assert predicate(solo)["reviewer"] == {
        "kind": "agent",
        "name": PANEL[0],
        "via": "declared",
    }
    solo.gates(
        "review-record",
        "--reviewer",
        PANEL[0],
        "--report",
        "-",
        stdin=json.dumps(PASSING),
        code=1,
    )
    assert predicate(solo)["outcome"] == "changes-requested"


def test_a_record_holds_no_local_path_and_no_pii(solo):
    solo.stage(FEATURE)
    ssn = "-".join(["536", "90", "4399"])
    text = f"SSN {ssn} is in {solo.path}/src/app.py and {solo.machine.home}/notes"
    solo.approve(
        "--summary", text, "--finding", f"minor:{solo.path}/src/app.py:1:{text}"
    )
    written = (solo.path / solo.records()[0]).read_text()
    assert ssn not in written
    assert str(solo.path.parent) not in written
    assert "is in src/app.py and ~/notes" in written


@pytest.mark.parametrize("options", [[], ["--branch", "before"]])
def test_twenty_recorders_at_once_lose_nothing(solo, options):
    solo.git("tag", "before")
    solo.commit(FEATURE) if options else solo.stage(FEATURE)
    with ThreadPoolExecutor(20) as pool:
        list(
            pool.map(
                lambda number: solo.agents_report(*options, names=[f"bot-{number}"]),
                range(20),
            )
        )
    assert len(solo.records()) == 20
    assert not solo.git("diff", "--stat", *["HEAD"] * bool(options))


def test_a_link_in_place_of_the_records_folder_is_not_written_through(solo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (solo.path / ".reviews").symlink_to(tmp_path / "elsewhere")
    solo.stage(FEATURE)
    assert "symbolic link" in solo.gates("review-record", "--approve", code=3).stderr
    assert not list((tmp_path / "elsewhere").iterdir())


def test_trust_add_appends_once_in_the_files_own_style(solo, bob):
    path = solo.path / ".gates/allowed_signers"
    before = (
        b"\xef\xbb\xbf# Our keys\r\n"
        + path.read_bytes().replace(b"\n", b"\r\n").rstrip()
    )
    path.write_bytes(before)
    lines = solo.by(bob).signer_lines()
    solo.gates("trust", "add", "-", stdin=f"\ufeff\n  {lines}{lines}")
    assert "already" in solo.gates("trust", "add", "-", stdin=lines).stdout
    assert path.read_bytes() == before + b"\r\n" + lines.replace("\n", "\r\n").encode()
    listed = solo.gates("trust", "list", "--json").json
    assert [(row["signs_as"], row["mine"]) for row in listed] == [
        ([k], m) for m in (True, False) for k in ("person", "agent")
    ]


def test_trust_add_refuses_a_private_key_without_showing_it(solo, alice):
    done = solo.gates("trust", "add", keys_of(alice) / "person", code=2)
    assert "OPENSSH" not in done.output
    assert not solo.git("status", "--porcelain")


def test_trust_remove_takes_a_person_or_one_key_but_never_the_last_person(team):
    assert (
        'Did you mean "bob@example.com"'
        in team.gates("trust", "remove", "bob@exmple.com", code=2).stderr
    )
    team.gates("trust", "remove", "Bob@example.com")
    team.gates("trust", "remove", team.gates("trust", "list", "--json").json[1]["key"])
    assert "nobody" in team.gates("trust", "remove", "alice@example.com", code=2).stderr
    assert (
        team.git("show", ":.gates/allowed_signers")
        == team.signer_lines().splitlines()[0]
    )
