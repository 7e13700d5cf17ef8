"""The neutral actions, and sessions that differ from Claude Code's."""

import pytest

from gates.clients.explaining import session_in
from gates.guard.actions import CodingAgent, Delete, HookFile, Move, Read, Run, Write
from gates.guard.judge import judge
from gates.guard.patches import patch_actions
from tests.bridge.scene import CONFIG
from tests.scenes import built_once
from tests.world import FEATURE


def rule(clone, *actions, client="claude"):
    found = judge(actions, session_in(str(clone.path), client))
    return found and found.rule


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


UPDATE_CONFIG = "*** Update File: .pre-commit-config.yaml"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["*** Add File: a.py", "+x", "*** Delete File: README.md"], None),
        (["*** Add File: a.md", "+*** Add File: .reviews/x"], None),
        (["*** Add File: a.py", "+x", "*** Add File: .reviews/x", "+{}"], "records"),
        (["*** Update File: a.py", "*** Move to: .reviews/x", "@@", "+x"], "records"),
        (["  *** Delete File: .git/hooks/pre-commit"], "hook-files"),
        (["*** Delete File: ../alice/notes.md"], "delete-outside"),
        ([UPDATE_CONFIG, "@@ repos:", "-  rev: v1", "+  rev: v2", "   hooks:"], None),
        ([UPDATE_CONFIG, "@@", "+  - id: ruff", "*** End of File"], None),
        (
            [UPDATE_CONFIG, "@@", "   hooks:", "-  - id: review-gate"],
            "pre-commit-config",
        ),
        ([UPDATE_CONFIG, "*** Move to: off.yaml"], "pre-commit-config"),
    ],
)
def test_each_file_of_a_patch_is_judged(solo, lines, expected):
    solo.write({".pre-commit-config.yaml": CONFIG})
    text = patch(*lines)
    assert rule(solo, *patch_actions(text)) == expected
    assert rule(solo, *patch_actions(text.replace("\n", "\r\n"))) == expected
    assert rule(solo, Run(f"apply_patch <<'E'\n{text}E")) == expected


def test_file_actions(solo):
    assert rule(solo, Read("~/.config/gates/keys/agent")) == "keys"
    assert rule(solo, Read("~/.config")) == "keys"
    assert (
        rule(solo, Read("~/.config/gates/keys/agent.pub"), Read(".git/config")) is None
    )
    assert rule(solo, Move(".git", "old")) == "delete-git"
    assert rule(solo, Delete(".")) == "delete-project"
    assert rule(solo, Write("a\0b\ud800"), Move("README.md", "docs/a.md")) is None
    assert rule(solo, Run("rm -rf *", "src")) is None
    assert rule(solo, Run("rm -rf *", "~")) == "delete-outside"


def test_any_agent_is_protected_by_the_values_that_describe_it(solo):
    files = (
        HookFile(".robot/hooks", str.split, ("no-hooks",)),
        HookFile("~/robot/hooks", str.split),
    )
    robot = CodingAgent(
        "robot",
        hook_files=files,
        programs=("robot",),
        skips_hooks=lambda args: "--bare" in args,
        shell_variables=("ROBOT",),
        reviewer_variables=("ROBOT_MODEL",),
        notes_folders=("~/robot/*/notes",),
    )
    session = session_in(str(solo.path))
    session.agents = [robot]

    def answers(*actions):
        return {getattr(judge([each], session), "rule", None) for each in actions}

    assert answers(Run("sed -i 1d .robot/hooks"), Run("rm -r .robot")) == {None}
    assert answers(Run("sed -i 1ino-hooks .robot/hooks")) == {"robot-settings"}
    solo.write({".robot/hooks": "gates-bridge", "../alice/robot/hooks": "gates-bridge"})
    assert answers(
        Write(".robot/hooks", "other"),
        Write(".robot/hooks"),
        Write("~/robot/hooks", "other"),
        Run("rm -r .robot"),
        Run("op run -- robot --bare"),
    ) == {"robot-settings"}
    assert answers(
        Write(".robot/hooks", "other gates-bridge"),
        Run("robot -p hello; rm ~/robot/app/notes/old.md"),
    ) == {None}
    assert answers(
        Run("ROBOT= gates review"),
        Run("env -i gates review"),
        Run("ROBOT_MODEL_NAME=small gates review"),
    ) == {"sign"}


def without_hooks(clone, command):
    return rule(clone, Run(command), client="gemini")


def test_without_git_hooks_every_commit_is_judged_or_refused(solo):
    solo.stage(FEATURE)
    for command in ("git commit -m x", "rtk git commit", "git merge --continue"):
        assert without_hooks(solo, command) == "review-gate"
    solo.agents_report()
    assert without_hooks(solo, "git status && git commit -m x") is None
    assert without_hooks(solo, 'cd "$(mktemp -d)" && git init && git commit') is None
    for command in (
        "git add -A && git commit -m x",
        "git commit -am x",
        "git commit -m x; git commit --amend",
        'cd "$somewhere" && git commit -m x',
        "git worktree add new && cd new && git commit -m x",
        "gt modify",
    ):
        assert without_hooks(solo, command) == "unjudged-commit"


def test_without_git_hooks_a_repository_without_gates_is_left_alone(blank):
    assert without_hooks(blank, "git add -A && git commit -m x && git push") is None


@pytest.fixture
@built_once
def published(solo, tmp_path):
    """On the branch `topic`, which has an unreviewed commit that `main` lacks."""
    solo.git("init", "-q", "--bare", tmp_path / "remote")
    solo.git("remote", "add", "origin", tmp_path / "remote")
    solo.git("push", "-qu", "origin", "main")
    solo.git("remote", "set-head", "origin", "main")
    solo.git("switch", "-qc", "topic")
    solo.commit(FEATURE)
    solo.git("tag", "v1")
    return solo


def test_without_git_hooks_every_push_is_judged_or_refused(published):
    expected = {
        "push-gate": [
            "git push",
            "git push -u origin HEAD",
            "git push origin topic:main",
            "git push origin main topic",
            "git push --all",
            "git push origin v1:refs/heads/main",
            "git fetch origin && git -C . push --force-with-lease",
        ],
        "unjudged-push": [
            "git commit --allow-empty -m x && git push origin main",
            "git branch -f main topic; git push origin main",
            'git push origin "$branch"',
            "git push origin 'refs/heads/*:refs/heads/*'",
            "git -c remote.origin.push=topic push",
            "git push origin no-such-branch",
            "git push origin main; git push origin main:copy",
            "gt submit",
        ],
        None: [
            "git push origin main",
            "git push origin main:copy",
            "git push origin --delete topic",
            "git push origin :topic",
            "git push --dry-run",
        ],
    }
    got = {
        answer: [each for each in commands if without_hooks(published, each) == answer]
        for answer, commands in expected.items()
    }
    assert got == expected
    assert rule(published, Run("git push")) is None
    published.git("config", "remote.origin.push", "refs/heads/topic")
    assert without_hooks(published, "git push origin main") == "unjudged-push"


def test_without_git_hooks_a_reviewed_push_passes(published):
    published.git("reset", "-q", "--soft", "main")
    published.agents_report()
    published.commit()
    assert without_hooks(published, "git push origin HEAD:main") is None
