"""Doctor's trials of the way from git to the gates: git starts the framework, and the framework starts each gate."""

import json
import os
import shutil
from collections.abc import Iterator

from gates.hooks.checks import Check, git_hooks, hook_config, init_command, saved_config
from gates.hooks.config_file import CONFIG
from gates.repo.git import Repo
from gates.repo.index import scratch_index, stage, staged_tree, store
from gates.repo.scratch import scratch_folder
from gates.setup import githooks
from gates.setup.doctor import programs
from gates.system.text import quote

_SAMPLE = (
    ".reviews/doctor-sample"  # Not a record, so both gates refuse it under any policy.
)
_IDENTITY = {
    f"GIT_{who}_{part}": "doctor"
    for who in ("AUTHOR", "COMMITTER")
    for part in ("NAME", "EMAIL")
}
_REACHED = "the hook reached its config"
_STAND_IN = {
    "id": "push-gate",
    "name": "trial",
    "entry": _REACHED,
    "language": "fail",
    "always_run": True,
}


def _said(output: str) -> str:
    return "".join(f"\n{line}" for line in output.splitlines()[-12:])


def _try_script(repo: Repo, hook: str) -> tuple[int | None, str]:
    """Runs a copy in a repository of its own, whose one hook fails: none of the user's hooks runs, or is put aside."""
    with scratch_folder(repo) as folder:
        with open(os.path.join(folder, CONFIG), "w") as file:
            json.dump({"repos": [{"repo": "local", "hooks": [_STAND_IN]}]}, file)
        script = "git init -q --template= && git add -f . && mkdir .git/hooks && git commit-tree -m Trial $(git write-tree)"
        commit = programs.run(["sh", "-c", script], folder, _IDENTITY)[1].splitlines()[
            -1
        ]
        copy = shutil.copy(
            githooks.script_path(repo, hook), os.path.join(folder, ".git", "hooks")
        )
        if hook == "pre-commit":
            return programs.run([copy], folder, {"SKIP": "", "PREK_SKIP": ""})
        push = f"{commit} {commit} refs/heads/main {'0' * len(commit)}\n"
        return programs.run(
            [copy, "origin", folder],
            folder,
            {"SKIP": "", "PREK_SKIP": ""},
            push.encode(),
        )


def _script_fires(repo: Repo, hook: str, installed: Check) -> Check:
    if not githooks.is_generated(repo, hook):
        return installed._replace(
            detail="installed (not tried: a config hook, or a script of your own)"
        )
    code, output = _try_script(repo, hook)
    if code and _REACHED in output:
        return installed._replace(detail="installed, and a failing hook stops it")
    path = githooks.script_path(repo, hook)
    fix = f"Run: mv {quote(path)} {quote(f'{path}.broken')} && {init_command(repo)}"
    return Check(
        installed.name,
        "fail",
        f"it does not pass on a hook's failure (exit {code}){_said(output)}",
        fix,
    )


def _sample_push(repo: Repo, index: str) -> dict[str, str]:
    """A commit on no branch, pushed to this repository itself, so that no remote is asked."""
    commit = repo.text(
        "commit-tree",
        "-m",
        "Sample",
        "-p",
        "HEAD",
        staged_tree(repo, index),
        env=_IDENTITY,
    )
    return {
        "PRE_COMMIT_REMOTE_NAME": repo.top,
        "PRE_COMMIT_LOCAL_BRANCH": commit,
        "PRE_COMMIT_TO_REF": commit,
    }


def _gate_fires(
    repo: Repo,
    tool: githooks.Framework,
    name: str,
    gate: str,
    hook: str,
    env: dict[str, str],
) -> Check:
    """With --files the framework puts no unstaged work aside."""
    code, output = programs.run(
        [*tool.argv, "run", gate, "--hook-stage", hook, "--files", CONFIG],
        repo.top,
        env,
    )
    if code and _SAMPLE in output:
        return Check(name, "ok", f"blocked a sample change, through {tool.name}")
    fix = (
        f"Check {gate} in {CONFIG}. If it cannot find gates, run: {init_command(repo)}"
    )
    return Check(
        name,
        "fail",
        f"did not block a sample change; {tool.name} said:{_said(output)}",
        fix,
    )


def _gates_fire(repo: Repo, tool: githooks.Framework) -> Iterator[Check]:
    with scratch_index(repo) as index:
        repo.run("read-tree", staged_tree(repo), env={"GIT_INDEX_FILE": index})
        stage(repo, {_SAMPLE: store(repo, b"")}, index)
        yield _gate_fires(
            repo,
            tool,
            "commit gate",
            "review-gate",
            "pre-commit",
            {"GIT_INDEX_FILE": index},
        )
        if repo.read("HEAD"):
            yield _gate_fires(
                repo,
                tool,
                "push gate",
                "push-gate",
                "pre-push",
                _sample_push(repo, index),
            )


def checks(repo: Repo) -> Iterator[Check]:
    config = hook_config(repo)
    yield from config
    for hook, check in zip(("pre-commit", "pre-push"), git_hooks(repo), strict=True):
        yield _script_fires(repo, hook, check) if check.status == "ok" else check
    yield from githooks.other_configs(repo)
    if all(check.status != "fail" for check in config):
        tool = githooks.framework(repo, saved_config(repo))
        yield programs.version(
            tool.name,
            [*tool.argv, "--version"],
            (3, 2) if tool.name == "pre-commit" else (0, 1),
        )
        yield from _gates_fire(repo, tool)
