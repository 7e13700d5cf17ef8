"""Set-ups in which a gate could be off while all looks well."""

import hashlib

import pytest

from gates.clients import shipped
from gates.repo.edits import Edits
from gates.repo.git import Repo
from gates.setup import project
from tests.setup.helpers import blocked_commit

QA = ".claude/agents/gates-qa-engineer.md"
ON_MAIN = '[ "$(git branch --show-current)" = main ] || exit 0\n'


@pytest.mark.parametrize(
    ("files", "is_named"),
    [
        ({"lefthook.yml": "pre-commit:\n  only: [{ref: main}]\n"}, True),
        ({"lefthook.yml": "pre-commit:\n  skip: [merge, rebase]\n"}, False),
        (
            {"lefthook.yml": "{}\n", "lefthook-local.yml": "pre-push: {skip: true}"},
            True,
        ),
        ({".husky/pre-commit": ON_MAIN}, False),
    ],
)
def test_a_condition_around_the_gates_is_named(blank, files, is_named):
    blank.write(files)
    assert ("may pass over the gates" in blank.gates("init").stdout) == is_named


def test_a_husky_script_with_crlf_still_parses(blank):
    blank.write({".husky/pre-commit": b"echo one\r\n"})
    blank.gates("init")
    assert (blank.path / ".husky/pre-commit").read_bytes().endswith(b"echo one\r\n")
    blank.run("sh", "-n", ".husky/pre-commit", code=0)


def test_husky_in_a_subfolder_is_wired_before_npm_installs_it(blank):
    prepare = '{"scripts": {"prepare": "cd .. && husky web/.husky"}}'
    blank.write({"web/package.json": prepare})
    blank.gates("init")
    assert "gates" in blank.git("show", ":web/.husky/pre-commit")


def test_husky_hooks_that_link_to_one_script_are_refused(blank):
    blank.write({"hook.sh": "true\n", ".husky/commit-msg": "true\n"})
    for name in ("pre-commit", "pre-push"):
        (blank.path / ".husky" / name).symlink_to("../hook.sh")
    assert "links to one script" in blank.gates("init", code=1).stderr
    assert (blank.path / "hook.sh").read_text() == "true\n"


def test_lefthooks_scripts_do_not_count_without_its_program(blank):
    script = (
        '#!/bin/sh\ncall_lefthook() { echo "Cannot find it"; }\ncall_lefthook run\n'
    )
    blank.write({"lefthook.yml": "{}\n"})
    for hook in ("pre-commit", "pre-push"):
        blank.install_hook(hook, script)
    assert "until lefthook installs" in blank.gates("init").stdout
    blank.commit()
    blocked_commit(blank)


def test_doctor_knows_when_the_hooks_of_linked_work_trees_have_moved(blank):
    blank.write({".husky/pre-commit": "true\n"})
    blank.gates("init")
    (settings,) = (blank.path / ".git/hooks").glob("*/config")
    blank.git("config", "--file", settings, "core.hooksPath", "/where/it/was")
    assert "the project has moved" in blank.gates("doctor", code=1).stdout


def test_a_reviewer_of_an_earlier_release_is_updated_unless_edited(blank, monkeypatch):
    digest = hashlib.sha256(b"As released\n").hexdigest()[:16]
    monkeypatch.setattr(shipped, "_EARLIER_RELEASES", digest)
    for text, is_updated in (("As released\n", True), ("Edited\n", False)):
        blank.commit({QA: text})
        with Repo(str(blank.path)) as repo:
            edits = Edits(repo)
            project.update_shipped(edits)
        assert (QA in edits.written) == is_updated


def test_a_deleted_workflow_comes_back_in_its_newest_form(blank):
    workflow = ".github/workflows/gates.yml"
    blank.commit({workflow: "name: old\n"})
    (blank.path / workflow).unlink()
    blank.gates("init", "--ci", "github")
    assert "merge_group" in blank.git("show", f":{workflow}")
    assert "merge_group" in (blank.path / workflow).read_text()
