"""A rename is followed only between paths that are judged alike."""

import hashlib

import pytest

from tests.gate.scene import (
    CODE,
    LONG,
    PAYMENTS,
    TEST,
    beside,
    edit_line,
    fails,
    fails_until_repaired,
    in_ci,
    octopus,
    passes,
    publish,
    repair,
    reviewed,
    upstream,
)


def move(clone, moves):
    """What renames these files in a commit."""
    return {
        **dict.fromkeys(moves),
        **{new: (clone.path / old).read_text() for old, new in moves.items()},
    }


def long_files(*paths):
    """Each unlike the others, so that git pairs their renames rightly."""
    return {
        path: LONG.replace("\n", f"  # {hashlib.sha256(path.encode()).hexdigest()}\n")
        for path in paths
    }


def appended(clone, *paths):
    return {path: (clone.path / path).read_text() + "more = 1\n" for path in paths}


@pytest.mark.parametrize("merged_by", ["the author", "the code host"])
def test_an_edit_that_a_rename_carries_under_a_stricter_rule(blank, bob, merged_by):
    work = publish(blank.adopt(bob, policy=PAYMENTS.format(people=1, enforce="push")))
    renamed = move(work, {"src/long.py": "payments/long.py"})
    work.commit({"src/long.py": edit_line(1)})
    upstream(work, renamed)
    if merged_by == "the author":
        work.git("merge", "--no-edit", "main")
    message = in_ci(work, 1)
    assert "changes payments/long.py" in message
    repair(work, message, bob)
    passes(work)


@pytest.mark.parametrize("drop_one_edit", [False, True])
def test_a_rename_under_the_same_rules_needs_no_new_review(work, drop_one_edit):
    upstream(work, {"tests/test_long.py": LONG.upper()})
    work.git("merge", "main")
    moves = {"src/long.py": "lib/long.py", "tests/test_long.py": "tests/test_moved.py"}
    renamed, edited = move(work, moves), edit_line(10, edit_line(1))
    reviewed(work, {"src/long.py": edited, "tests/test_long.py": edited.upper()})
    upstream(work, {**renamed, "lib/long.py": edit_line(30)})
    passes(work)
    work.git("merge", "--no-commit", "main")
    work.commit({"lib/long.py": edit_line(1, edit_line(30))} if drop_one_edit else {})
    in_ci(work, int(drop_one_edit))


def test_the_branchs_own_renames_take_in_the_bases_edit(work):
    reviewed(work, {**TEST, "src/long.py": edit_line(1)})
    reviewed(work, move(work, {"src/long.py": "src/longer.py"}))
    reviewed(work, move(work, {"src/longer.py": "src/longest.py"}))
    upstream(work, {"src/long.py": edit_line(38)})
    passes(work)
    work.git("rebase", "main")
    passes(work)


def test_an_approved_edit_does_not_vouch_for_the_same_edit_in_a_copy(work):
    upstream(work, {"src/copy.py": LONG})
    work.git("merge", "main")
    reviewed(work, {**TEST, "src/long.py": edit_line(1)})
    work.commit({"src/long.py": LONG, "src/copy.py": edit_line(1)})
    fails(work, "src/copy.py")


def test_a_directory_rename_cannot_take_files_out_of_the_code(work, bob):
    upstream(work, {"tests/test_long.py": "x = 1\n"})
    work.git("switch", "--orphan", "side")
    work.commit({"src/a.md": "a\n", "tests/README.md": "b\n"})
    work.git("switch", "-q", "topic")
    work.git("merge", "main")
    work.git("merge", "--allow-unrelated-histories", "--no-edit", "side")
    work.git("switch", "-q", "side")
    work.commit(
        move(
            work, {"src/a.md": ".github/a/a.md", "tests/README.md": "docs/b/README.md"}
        )
    )
    work.git("switch", "-q", "topic")
    work.run("git", "merge", "side", code=1)
    work.git("add", ".")
    work.commit()
    assert not (work.path / "src/long.py").exists()
    fails_until_repaired(work, "missing", bob)


def test_an_octopus_may_follow_approved_renames_from_two_sides(work):
    files = long_files("src/a.py", "tests/test_a.py")
    upstream(work, files)
    work.git("merge", "main")
    renames = [move(work, {path: path.replace("a.py", "b.py")}) for path in files]
    reviewed(work, appended(work, *files))
    octopus(work, *(beside(work, renamed) for renamed in renames))
    passes(work)


def test_an_edit_that_a_rename_carries_from_code_into_tests(work):
    upstream(work, {"src/stays.py": "x = 1\n"})
    work.git("merge", "main")
    renamed = move(work, {"src/long.py": "tests/test_long.py"})
    reviewed(work, {**CODE, "src/long.py": edit_line(1)})
    upstream(work, renamed)
    assert "Changed since: tests/test_long.py" in in_ci(work, 1)


def test_an_edit_that_a_rename_carries_into_a_script(work):
    upstream(work, {"draft": LONG})
    work.git("merge", "main")
    work.commit({**TEST, "draft": edit_line(30)})
    work.gates("verify")
    upstream(work, {"draft": None, "run": "#!/usr/bin/env python\n" + LONG})
    in_ci(work, 1)


def test_a_reviewed_edit_does_not_vouch_for_another_that_a_rename_puts_beside_it(
    payments, bob
):
    upstream(payments, long_files("payments/long.py"))
    payments.git("merge", "main")
    renamed = move(
        payments,
        {"payments/long.py": "payments/fee.py", "src/long.py": "payments/new/long.py"},
    )
    payments.commit(appended(payments, "payments/long.py"))
    payments.by(bob).approve("--branch")
    payments.commit(appended(payments, "src/long.py"))
    upstream(payments, renamed)
    assert "Changed since: payments/new/long.py\n" in in_ci(payments, 1)


def test_a_new_file_that_a_directory_rename_takes_out_from_under_a_rule(payments, bob):
    upstream(payments, long_files("payments/fee.py"))
    payments.git("merge", "main")
    payments.commit({"payments/limit.py": "x = 1\n"})
    payments.by(bob).approve("--branch")
    upstream(payments, move(payments, {"payments/fee.py": "lib/fee.py"}))
    payments.git("-c", "merge.directoryRenames=true", "merge", "--no-edit", "main")
    assert "no rule asks for it: lib/limit.py" in in_ci(payments, 0)


def test_renames_are_followed_from_each_of_two_merge_bases(work):
    ours, theirs = (
        long_files(f"src/{name}.py", f"tests/test_{name}.py") for name in "ab"
    )
    lower = reviewed(work, ours)
    upstream(work, theirs)
    work.git("merge", "--no-edit", "main")
    renamed = move(
        work, {path: path.replace(".py", "_moved.py") for path in ours | theirs}
    )
    reviewed(work, appended(work, *ours, *theirs))
    work.git("switch", "-q", "main")
    work.git("merge", "--no-ff", "--no-edit", lower)
    work.git("switch", "-q", "topic")
    upstream(work, renamed)
    work.git("merge", "--no-edit", "main")
    passes(work)


def test_a_rename_in_a_folder_named_agents(work):
    files = long_files("src/agents/a.py", "tests/agents/test_a.py")
    upstream(work, files)
    work.git("merge", "main")
    renamed = move(work, {p: p.replace("a.py", "b.py") for p in files})
    reviewed(work, appended(work, *files))
    upstream(work, renamed)
    in_ci(work, 0)


def test_the_bases_edit_that_the_branchs_rename_carries_under_a_stricter_rule(
    blank, bob
):
    work = publish(blank.adopt(bob, policy=PAYMENTS.format(people=1, enforce="push")))
    work.stage(move(work, {"src/long.py": "payments/long.py"}))
    work.by(bob).approve()
    work.commit()
    upstream(work, {"src/long.py": edit_line(1)})
    repair(work, in_ci(work, 1), bob)
    passes(work)


def test_many_like_edits_follow_their_files_to_new_names_and_languages(work):
    files = {
        f"{folder}/m{n}.js": f"// {folder} {n}\n" * 30 + "1\n"
        for folder in ("src", "tests")
        for n in range(7)
    }
    upstream(work, files)
    work.git("merge", "main")
    renamed = move(
        work, {path: path.replace("/m", "/x").replace(".js", ".ts") for path in files}
    )
    reviewed(work, {path: text + "2\n" for path, text in files.items()})
    upstream(work, renamed)
    in_ci(work, 0)
