"""Sending a sample change through the hook that git would run in this work tree.

Where a manager wrote the hook, none of the project's own commands run. A script that a
person wrote is run as it is, since only that tells where it leads.
"""

import os
import shutil
from typing import NamedTuple

from gates.hooks import managers
from gates.hooks.bypass import skipping
from gates.hooks.frameworks import other_config
from gates.hooks.git_hooks import config_hooks_to_gates, fired_script
from gates.hooks.scripts import GATES, HUSKY, LEFTHOOK, text_at, writer_of
from gates.repo.edits import save
from gates.repo.git import Repo
from gates.repo.hooks import sample_commit, write_sample_index
from gates.repo.index import scratch_index
from gates.repo.scratch import scratch_folder
from gates.repo.trees import REVIEWS, known_commit
from gates.system import programs
from gates.system.launchers import write_program
from gates.trust.hook_configs import read_config
from gates.trust.hook_names import HOOK_IDS, PRE_COMMIT_CONFIG, PRE_PUSH

SAMPLE = f"{REVIEWS}/doctor-sample"  # No record, so both gates refuse it.


class Route(NamedTuple):
    argv: list[str]
    through: str  # in words
    is_own_script: bool = False


class Outcome(NamedTuple):
    route: Route
    code: int | None
    output: str

    @property
    def was_blocked(self) -> bool:
        return bool(self.code) and SAMPLE in self.output


def _husky_route(repo: Repo, hook: str, script: str, scratch: str) -> Route | None:
    """Only our entry runs, unless a line before it may end the script."""
    manager = managers.manager_of(repo)
    folder = os.path.join(repo.top, manager.place, "")
    if manager.name != HUSKY or not script.startswith(folder):
        return None
    config = managers.lenient_config(repo, manager.path_for(hook))
    if config.switches or not config.ours:
        return None
    entries = "".join(f"{entry.settings['run']}\n" for entry in config.ours)
    write_program(os.path.join(scratch, hook), entries)
    if writer_of(script) != HUSKY:
        return Route(["sh", "-e", os.path.join(scratch, hook)], HUSKY)
    stubs = shutil.copytree(os.path.dirname(script), os.path.join(scratch, "_"))
    return Route([os.path.join(stubs, hook)], HUSKY)


def _lefthook_route(repo: Repo, hook: str, script: str) -> Route:
    argv = [script, "--no-auto-install", "--no-tty", "--skip-lfs"]
    config = managers.lenient_config(repo, managers.lefthook_config(repo) or "")
    # With no value, either version only complains.
    is_version_1 = "unknown flag" in programs.run([script, "--job"], repo.top, {})[1]
    option = "--commands" if is_version_1 else "--job"
    for job in config.ours:
        if hook in job.stages:
            argv += [option, job.id]
    return Route(argv, LEFTHOOK)


def _route(repo: Repo, hook: str, scratch: str) -> Route | None:
    for command in config_hooks_to_gates(repo, hook):
        return Route(["sh", "-c", f'{command} "$@"', hook], "a config hook")
    script = fired_script(repo, hook)
    if script is None:
        return None
    writer = writer_of(script)
    if writer == LEFTHOOK:
        return _lefthook_route(repo, hook, script)
    if writer not in ("", HUSKY):
        # A copy, as it would first run the user's script that lies beside it.
        through = "the hook that init wrote" if writer == GATES else writer
        return Route([shutil.copy(script, scratch)], through)
    # As git does, let sh run a script that has no `#!` line.
    as_it_is = Route(["sh", "-c", '"$0" "$@"', script], script, is_own_script=True)
    return _husky_route(repo, hook, script, scratch) or as_it_is


def _skipping_the_others(repo: Repo, hook: str) -> dict[str, str]:
    config = managers.lenient_config(repo, managers.framework_config(repo))
    elsewhere = other_config(repo, hook)
    if elsewhere:
        text = text_at(os.path.join(repo.top, elsewhere))
        config = read_config(PRE_COMMIT_CONFIG, text)
    return skipping([other.id for other in config.others if other.id not in HOOK_IDS])


def send_sample(repo: Repo, hook: str) -> Outcome | None:
    """None if git would run nothing. A push goes to this repository itself."""
    with scratch_folder(repo) as scratch, scratch_index(repo) as index:
        route = _route(repo, hook, scratch)
        if route is None:
            return None
        write_sample_index(repo, index, SAMPLE)
        env = {"GIT_INDEX_FILE": index, **_skipping_the_others(repo, hook)}
        if "PRE_COMMIT_HOME" in os.environ:
            env["PRE_COMMIT_HOME"] = os.environ["PRE_COMMIT_HOME"]
        argv, refs = route.argv, ""
        if hook == PRE_PUSH:
            argv = [*argv, repo.top, repo.top]
            tip, head = sample_commit(repo, index), known_commit(repo, "HEAD").id
            refs = f"{tip} {tip} refs/heads/main {head}\n"
        code, output = programs.run(argv, repo.top, env, refs.encode())
    checked_out = os.path.join(repo.top, SAMPLE)  # by a script that uses the stash
    if os.path.exists(checked_out):
        save(checked_out, None)
    return Outcome(route, code, output)
