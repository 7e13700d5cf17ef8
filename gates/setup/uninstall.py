"""`gates uninstall`."""

import os
import shutil
from collections.abc import Iterator

from gates.clients import wiring
from gates.hooks.managers import Manager, framework_config, manager_of
from gates.hooks.scripts import LEFTHOOK
from gates.repo.edits import Edits
from gates.repo.git import Repo
from gates.review.workfolder import WORK_FOLDER
from gates.setup import git_hooks, project
from gates.setup.entries import placing
from gates.setup.summary import print_sections, row, staged_rows
from gates.system.invocation import gates_command, keys_folder
from gates.system.text import plain
from gates.trust.hook_configs import HookConfig
from gates.trust.policy import POLICY_PATH


def framework_has_nothing_left(edits: Edits) -> bool:
    """Whether only gates used pre-commit's git hooks, and is leaving its config."""
    path = framework_config(edits.repo)
    if edits.saved(path) is None:  # gone with a colleague's commit
        return edits.was_ever_committed(POLICY_PATH)
    is_leaving = edits.after(path) != edits.saved(path)
    return is_leaving and not placing.config_after(edits, path).others


def _lefthook_left(edits: Edits, manager: Manager) -> HookConfig | None:
    if manager.name == LEFTHOOK and manager.place in edits.written:
        return placing.config_after(edits, manager.place)
    return None


def _afterwards(edits: Edits) -> Iterator[str]:
    yield f"Records in .reviews/ and your keys in {plain(keys_folder())} are untouched."
    if edits.staged and edits.committed(POLICY_PATH) is not None:
        gates = gates_command()
        yield f"To go back, run `{gates} init`."
        yield "To remove gates for everyone, sign that (CI asks for it) and commit:"
        yield f"    {gates} review-record"
        yield '    git commit -m "Remove gates"'


def uninstall(repo: Repo) -> int:
    edits, manager = Edits(repo), manager_of(repo)
    kept = project.remove(edits, placing.usual_pin(edits, manager))
    placing.remove_entries(edits, manager)
    bridges = wiring.uninstall(edits)

    backups = wiring.back_up(edits)
    hooks = git_hooks.uninstall(repo, _lefthook_left(edits, manager))
    if framework_has_nothing_left(edits):
        hooks += git_hooks.uninstall_framework(repo)
    edits.apply()
    wiring.forget(repo)
    if not edits.is_tracked(WORK_FOLDER):
        shutil.rmtree(os.path.join(repo.top, WORK_FOLDER), ignore_errors=True)

    done = list(staged_rows(edits))
    done += [row("removed", f"the {hook} git hook") for hook in dict.fromkeys(hooks)]
    done += [row("removed", f"the bridge from {path}") for path in bridges]
    done += [row("backup", path) for path in backups]
    done += [row("kept", f"{path}, which has your own edits") for path in kept]
    if done:
        print_sections(done, _afterwards(edits))
    else:
        print("gates is not set up here.")
    return 0
