"""Ways in which a line that nobody read could come to count as approved."""

import pytest

from tests.gate.scene import (
    LONG,
    TEST,
    edit_line,
    fails,
    in_ci,
    packets,
    passes,
    publish,
    upstream,
    with_a_scripted_agent,
)
from tests.scenes import built_once
from tests.world import FEATURE

UNREAD = "unread = True\n"


def rule_for(glob):
    return f'\n[[rule]]\npaths = ["{glob}"]\nagents = ["qa"]\n'


@pytest.fixture
@built_once
def work(blank):
    return publish(with_a_scripted_agent(blank, rule=rule_for("payments/**")))


def reviewed(clone, files):
    clone.stage(files)
    clone.gates("review")
    return clone.commit()


def was_read(clone):
    return any(f"+{UNREAD}" in packet for packet in packets(clone))


def test_what_the_other_side_of_a_conflict_brought_is_shown_later(work):
    reviewed(work, {"src/long.py": edit_line(1), **TEST})
    work.git("switch", "-qc", "side", "main")
    work.commit({"src/long.py": LONG.replace("= 1\n", "= 7\n") + UNREAD})
    work.git("switch", "-q", "topic")
    work.run("git", "merge", "side", code=1)
    reviewed(work, {"src/long.py": edit_line(1) + UNREAD})
    work.gates("review", "--branch")
    passes(work)
    assert was_read(work)


def test_a_review_of_a_rename_is_not_a_reading_of_the_file(work):
    work.commit({"src/new.py": LONG + UNREAD})
    reviewed(work, {"src/new.py": None, "src/moved.py": LONG + UNREAD, **TEST})
    work.gates("review", "--branch")
    passes(work)
    assert was_read(work)


def test_a_file_that_moves_under_a_rule_is_shown_whole(work):
    upstream(work, {"src/old.py": LONG + UNREAD})
    work.git("merge", "-q", "main")
    reviewed(work, {"src/old.py": None, "payments/old.py": LONG + UNREAD})
    passes(work)
    assert was_read(work)


def test_prose_that_is_made_executable_holds_only_what_was_read(work):
    upstream(work, {"NOTES.md": LONG})
    work.git("merge", "-q", "main")
    (work.path / "NOTES.md").chmod(0o755)
    work.git("add", "NOTES.md")
    reviewed(work, FEATURE)
    upstream(work, {"NOTES.md": LONG + UNREAD})
    work.git("rebase", "-q", "main")
    fails(work, "NOTES.md")


def test_an_approval_carried_past_prose_does_not_approve_that_prose(work):
    work.stage(FEATURE)
    work.gates("review")
    reviewed(work, {"NOTES.md": UNREAD})
    assert "prose that nobody read: NOTES.md" in passes(work)
    policy = (work.path / ".gates/policy.toml").read_text()
    upstream(work, {".gates/policy.toml": policy + rule_for("NOTES.md")})
    assert "NOTES.md" in in_ci(work, 1)


def test_a_document_that_an_agent_reads_through_a_link_is_not_prose(work):
    (work.path / "CLAUDE.md").symlink_to("docs/notes.md")
    work.git("add", "CLAUDE.md")
    reviewed(work, {"docs/notes.md": "Be brief.\n", **FEATURE})
    work.commit({"docs/notes.md": UNREAD})
    fails(work, "docs/notes.md")
    work.gates("review", "--branch")
    passes(work)
    assert was_read(work)


@pytest.mark.parametrize("line", [2, 30])
def test_an_approved_edit_that_a_rebase_loses_is_shown_as_lost(work, line):
    reviewed(work, {"src/long.py": edit_line(2), **FEATURE})
    upstream(work, {"src/long.py": LONG.replace(f"= {line}\n", "= 'main'\n")})
    work.git("rebase", "-q", "-Xours", "main")
    work.git("checkout", "main", "src/long.py")
    work.commit({"tests/test_more.py": "def test_more():\n    assert 1\n"})
    work.gates("review", "--branch")
    assert "-line_2 = None" in packets(work)[-1]


def test_edited_prose_that_is_later_made_executable_costs_one_review(work):
    upstream(work, {"NOTES.md": LONG})
    work.git("merge", "-q", "main")
    reviewed(work, FEATURE)
    work.commit({"NOTES.md": LONG + UNREAD})
    (work.path / "NOTES.md").chmod(0o755)
    work.git("add", "NOTES.md")
    reviewed(work, {"tests/test_more.py": "def test_more():\n    assert 1\n"})
    passes(work)
    assert len(packets(work)) == 2


def link(clone, path, target):
    (clone.path / path).parent.mkdir(parents=True, exist_ok=True)
    (clone.path / path).symlink_to(target)
    clone.git("add", path)


@pytest.mark.parametrize(
    "links",
    [
        {".claude/skills/one": "../../docs"},
        {"CLAUDE.md": "index.md", "index.md": "docs/notes.md"},
    ],
)
def test_prose_behind_a_linked_folder_or_two_links_needs_its_review(work, links):
    for path, target in links.items():
        link(work, path, target)
    work.commit({"docs/notes.md": "Be brief.\n"})
    work.git("push", "-q", "--no-verify", "origin", "HEAD:main")
    reviewed(work, FEATURE)
    work.commit({"docs/notes.md": UNREAD})
    fails(work, "docs/notes.md")


@pytest.mark.parametrize("came", ["on the base", "in a commit", "in a carry"])
def test_a_new_link_has_its_prose_read_in_one_review(work, came):
    if came == "on the base":
        upstream(work, {"notes.md": UNREAD})
        work.git("merge", "-q", "main")
    elif came == "in a commit":
        work.commit({"notes.md": UNREAD})
    work.stage(FEATURE)
    work.gates("review")
    reviewed(work, {"notes.md": UNREAD})
    link(work, "CLAUDE.md", "notes.md")
    work.commit()
    work.gates("review", "--branch")
    passes(work)
    assert was_read(work)


def test_carried_prose_is_shown_once_a_rule_covers_it(work):
    work.stage(FEATURE)
    work.gates("review")
    reviewed(work, {"NOTES.md": UNREAD})
    policy = (work.path / ".gates/policy.toml").read_text()
    upstream(work, {".gates/policy.toml": policy + rule_for("NOTES.md")})
    work.git("rebase", "-q", "main")
    work.gates("review", "--branch")
    passes(work)
    assert was_read(work)


def test_a_new_link_to_a_folder_shows_the_prose_in_it(work):
    upstream(work, {"docs/notes.md": UNREAD})
    work.git("merge", "-q", "main")
    link(work, ".claude/commands", "../docs")
    link(work, "src/outside", "../../elsewhere")
    link(work, "src/absolute", "/etc/hosts")
    reviewed(work, FEATURE)
    assert was_read(work)


@pytest.mark.parametrize("commits_between", [False, True])
def test_a_file_that_takes_a_deleted_ones_name_is_shown_whole(work, commits_between):
    upstream(work, {"src/other.py": UNREAD})
    work.git("merge", "-q", "main")
    work.stage({"src/long.py": None, **TEST})
    work.gates("review")
    if commits_between:
        work.commit()
    reviewed(work, {"src/other.py": None, "src/long.py": UNREAD})
    passes(work)
    assert was_read(work)


def test_a_resolution_does_not_vouch_for_a_line_that_it_brings_back(work):
    ours = LONG.replace("= 5\n", "= 5\nours = 1\n")
    reviewed(work, {"src/long.py": ours, **TEST})
    upstream(work, {"src/long.py": edit_line(5)})
    work.run("git", "merge", "main", code=1)
    reviewed(work, {"src/long.py": ours})
    fails(work, "a merge's resolution, but not all of src/long.py")
    work.gates("review", "--branch")
    passes(work)
    assert "+line_5 = 5" in packets(work)[-1]


def test_prose_that_moves_behind_a_link_is_shown_whole(work):
    link(work, ".claude/commands", "../docs/commands")
    work.commit({"notes.md": UNREAD})
    work.git("push", "-q", "--no-verify", "origin", "HEAD:main")
    reviewed(work, {"notes.md": None, "docs/commands/deploy.md": UNREAD, **FEATURE})
    assert was_read(work)
