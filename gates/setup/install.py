"""`gates init` and `gates uninstall`. Each step looks at what is there, so a run that was cut short can be repeated."""

import os
import shutil
from collections.abc import Iterator
from typing import NamedTuple

from gates.clients.calling import current_reader
from gates.clients.claude import install
from gates.clients.claude.checks import claude_settings
from gates.clients.claude.settings_file import LOCAL, SHARED
from gates.explain.steps import to_list_a_key
from gates.hooks.checks import CLAUDE_SETTING, git_hooks, hook_config, wants_claude
from gates.hooks.config_file import CONFIG, Config, hooks, our_repo, parse
from gates.repo.edits import Edits, text_of
from gates.repo.git import Repo
from gates.repo.index import unstaged_paths
from gates.review.workfolder import WORK_FOLDER
from gates.setup import githooks, project, source
from gates.setup.doctor.trust import unlisted_keys
from gates.system.errors import Refused
from gates.system.invocation import gates_command, keys_folder
from gates.system.text import plain, plain_lines, quote, some
from gates.trust.keys import my_address, signer_lines
from gates.trust.lookup import trust_at
from gates.trust.policy import POLICY_PATH
from gates.trust.signers import has_address

_PREK_CONFIGS = ("prek.toml", ".pre-commit-config.yml")


class Wishes(NamedTuple):
    source: source.Source | None
    claude: bool
    shared: bool
    pipeline: bool
    ci: bool


def _config_after(edits: Edits) -> Config:
    return parse(text_of(edits.after(CONFIG), CONFIG))


def _prek_config(edits: Edits) -> str | None:
    return next((name for name in _PREK_CONFIGS if edits.saved(name) is not None), None)


def _plan(edits: Edits, wishes: Wishes, adopted: bool, lines: str) -> None:
    other = _prek_config(edits)
    if other and not adopted:
        raise Refused(
            f"gates keeps its hooks in {CONFIG}, but this project has {other}. Move its hooks there."
        )
    if not other and (
        not adopted or wishes.source or not our_repo(_config_after(edits))
    ):
        project.add_hooks(edits, wishes.source)
    if not adopted:
        project.adopt(edits, lines)
    project.add_panel(edits)
    if wishes.pipeline:
        project.add_shipped(edits, project.shipped("pipeline"))
    if wishes.ci:
        project.add_shipped(edits, project.workflow())
    if wishes.claude:
        install.register(edits, wishes.shared)


def _note_choice(edits: Edits, wanted: bool) -> None:
    if wanted != wants_claude(edits.repo):
        setting = CLAUDE_SETTING
        edits.clone.git(
            "config",
            *(["--unset-all", setting] if wanted else [setting, "false"]),
            ok=(0, 5),
        )


def _changes(edits: Edits) -> Iterator[str]:
    for path, staged in sorted(edits.staged.items()):
        yield f"  {'removed' if staged.data is None else 'staged':11}{path}"


def _notes(edits: Edits) -> Iterator[str]:
    if edits.partly_staged:
        yield f"Your own edits to {some(edits.partly_staged)} are still unstaged."
    if CONFIG in edits.partly_staged:
        yield f"pre-commit runs only once its config is staged whole: git add {quote(_from_here(edits, CONFIG))}"
    added = [path for path, staged in edits.staged.items() if staged.data is not None]
    if added and (
        ignored := edits.clone.maybe("check-ignore", "--no-index", "--", *added)
    ):
        yield f"Staged although git ignores them, as reviews depend on the committed copy: {some(ignored.splitlines())}"
    entry = our_repo(_config_after(edits))
    if (
        entry
        and entry["repo"] == "local"
        and (CONFIG in edits.staged or project.WORKFLOW in edits.staged)
    ):
        yield "The hooks are local ones, as gates was not installed from a git URL. Each colleague installs gates"
        yield "and runs `gates init`; CI needs the variable GATES_PACKAGE. To pin a version, use --repo and --rev."


def _from_here(edits: Edits, path: str) -> str:
    return os.path.relpath(os.path.join(edits.repo.top, path))


def _commit_command(edits: Edits, message: str) -> str:
    """Beside the user's own staged work it names our files. It cannot when that would take in unstaged edits."""
    staged = set(
        edits.clone.git("diff", "--cached", "--name-only", "--no-renames", "-z").split(
            "\0"
        )[:-1]
    )
    ours = staged & (edits.paths | project.reviewers().keys())
    by_name = ours != staged and not ours & set(unstaged_paths(edits.repo))
    return " ".join(
        [
            f'git commit -m "{message}"',
            *(quote(_from_here(edits, p)) for p in sorted(ours) if by_name),
        ]
    )


def _how_to_be_listed(repo: Repo, lines: str) -> Iterator[str]:
    trust = trust_at(repo, "HEAD")
    if not unlisted_keys(repo, trust):
        return
    alone = all(
        has_address(person, my_address(repo)) for person in trust.signers.people
    )
    whom = (
        "your other machine, and add them there"
        if alone
        else "a maintainer, who adds them"
    )
    yield f"Your reviews count once your keys are listed. Send these lines to\n{whom} with `gates trust add FILE`:"
    yield f"\n{lines}"
    for advice, commands in (
        list(to_list_a_key(trust.signers, current_reader()))[1:] if alone else ()
    ):
        yield "\n    ".join([advice, *commands]) + "\n"


def _next_step(edits: Edits, adopted: bool, lines: str) -> Iterator[str]:
    if adopted:
        yield from _how_to_be_listed(edits.repo, lines)
    if edits.staged or edits.committed(POLICY_PATH) is None:
        yield f"Next: {_commit_command(edits, 'Set up more of gates' if adopted else 'Adopt gates')}"
    else:
        yield f"This clone is set up. To check it: {gates_command()} doctor"


def _say(*sections: list[str]) -> None:
    print(
        plain_lines("\n\n".join("\n".join(section) for section in sections if section))
    )


def init(repo: Repo, wishes: Wishes) -> int:
    edits, lines = Edits(repo), signer_lines(repo)
    adopted = project.is_adopted(edits)
    _plan(edits, wishes, adopted, lines)
    config = _config_after(edits)
    tool = githooks.framework(repo, config)
    source.keep_installed()
    source.write_launchers()
    backups = install.back_up(edits)
    edits.apply()
    githooks.install(repo, config, tool)
    _note_choice(edits, wishes.claude)

    done = [f"  {'keys':11}{plain(keys_folder())}", *_changes(edits)]
    done += [f"  {'git hooks':11}pre-commit and pre-push, through {tool.name}"]
    done += (
        [f"  {'bridge':11}{SHARED if wishes.shared else LOCAL}"]
        if wishes.claude
        else []
    )
    done += [f"  {'backup':11}{plain(path)}" for path in backups]
    checks = [*hook_config(repo), *git_hooks(repo), *githooks.other_configs(repo)]
    checks += claude_settings(repo)[0] if wishes.claude else []
    faults = [
        f"{check.name}: {check.detail}.\n{check.fix}"
        for check in checks
        if check.status != "ok"
    ]
    _say(done, list(_notes(edits)), faults, list(_next_step(edits, adopted, lines)))
    return int(any(check.status == "fail" for check in checks))


def _only_gates_used_the_hooks(edits: Edits) -> bool:
    """The config may have gone already, with a colleague's commit that removed gates."""
    if _prek_config(edits):
        return False
    if edits.saved(CONFIG) is None:
        return bool(
            edits.repo.read("HEAD")
            and edits.clone.git("rev-list", "-1", "HEAD", "--", POLICY_PATH)
        )
    return edits.after(CONFIG) != edits.saved(CONFIG) and not hooks(
        _config_after(edits), ours=False
    )


def uninstall(repo: Repo) -> int:
    edits = Edits(repo)
    kept = project.remove(edits)
    install.unregister(edits)
    backups = install.back_up(edits)
    removed = githooks.uninstall(repo, _only_gates_used_the_hooks(edits))
    edits.apply()
    _note_choice(edits, True)
    if not edits.clone.git("ls-files", WORK_FOLDER):
        shutil.rmtree(os.path.join(repo.top, WORK_FOLDER), ignore_errors=True)

    done = [
        *_changes(edits),
        *(f"  {'removed':11}the {hook} git hook" for hook in removed),
    ]
    done += (
        [f"  {'removed':11}the bridge from {LOCAL}"] if LOCAL in edits.written else []
    )
    done += [f"  {'backup':11}{plain(path)}" for path in backups]
    done += [f"  {'kept':11}{path}, which has your own edits" for path in kept]
    stays = [
        f"Records in .reviews/ and your keys in {plain(keys_folder())} are untouched."
    ]
    if edits.staged and edits.committed(POLICY_PATH) is not None:
        gates = gates_command()
        stays += [
            f"To go back, run `{gates} init`. To remove gates for everyone, sign that (CI asks for it) and commit:"
        ]
        stays += [f"    {gates} review-record", '    git commit -m "Remove gates"']
    _say(done or ["gates is not set up here."], stays if done else [])
    return 0
