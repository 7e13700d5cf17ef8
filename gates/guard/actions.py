"""What a client hands the guard: one tool call's actions, and their session.

The bridge loads this on every call, so these are plain classes: a named tuple takes
0.2 ms to define, and importing `dataclasses` many times that.
"""

from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from gates.explain.reader import Reader
    from gates.hooks.commit_gates import Gate

# Paths and folders may be relative to the session's folder, or start with `~`.


class Run:
    """A command line for bash or zsh."""

    def __init__(self, command: str, folder: str = ".") -> None:
        self.command = command
        self.folder = folder


class Write:
    """Makes or replaces a file. `text` is None if the call does not show it."""

    def __init__(self, path: str, text: str | None = None) -> None:
        self.path = path
        self.text = text


class Replacement:
    def __init__(self, old: str, new: str, everywhere: bool = False) -> None:
        self.old = old
        self.new = new
        self.everywhere = everywhere


class Edit:
    def __init__(self, path: str, replacements: list[Replacement]) -> None:
        self.path = path
        self.replacements = replacements


class Move:
    def __init__(self, path: str, target: str) -> None:
        self.path = path
        self.target = target


class Delete:
    def __init__(self, path: str) -> None:
        self.path = path


class Read:
    """Reads a file, or searches a folder. Only the signing keys are refused."""

    def __init__(self, path: str) -> None:
        self.path = path


FileAction = Write | Edit | Move | Delete | Read
Action = Run | FileAction


class HookFile:
    """A file of a coding agent that registers the bridge, or can switch it off.

    A relative `path` counts in every project and in the home. Any other starts with
    `/` or `~/`. `entries` lists what must stay, given the file's text, and never
    raises: a change is refused if an entry of the old text is not among those of the
    new. A missing file has the text "". Where the new text cannot be known, a change
    is refused if the file names `gates-bridge`, or the command one of `off_switches`.
    """

    def __init__(
        self,
        path: str,
        entries: "Callable[[str], Sequence[object]]",
        off_switches: tuple[str, ...] = (),
    ) -> None:
        self.path = path
        self.entries = entries
        self.off_switches = off_switches


class CodingAgent:
    """What the guard protects of one coding agent, whichever agent is calling."""

    def __init__(
        self,
        name: str,
        *,
        hook_files: tuple[HookFile, ...] = (),
        programs: tuple[str, ...] = (),
        skips_hooks: "Callable[[list[str]], bool] | None" = None,
        shell_variables: tuple[str, ...] = (),
        reviewer_variables: tuple[str, ...] = (),
        notes_folders: tuple[str, ...] = (),
    ) -> None:
        self.name = name  # its files are protected by the rule `NAME-settings`
        self.hook_files = hook_files
        self.programs = programs
        # Whether these arguments start one of `programs` without the bridge.
        self.skips_hooks = skips_hooks
        # These tell gates that an agent, not a person, is running it.
        self.shell_variables = shell_variables
        # How the names start of variables that choose a reviewer's model or server.
        self.reviewer_variables = reviewer_variables
        # Globs, from `/` or `~/`, of folders whose contents the agent may delete.
        self.notes_folders = notes_folders


class Session:
    """Where a tool call comes from. The callables are called only when needed."""

    def __init__(
        self,
        cwd: str,
        *,
        agents: "Sequence[CodingAgent]",
        reader: "Callable[[], Reader]",
        agents_gate: "Gate",
        started_in: str | None = None,
        nobody_to_ask: str = "",
        runs_git_hooks: bool = True,
        worktree_question: "Callable[[str], str | None] | None" = None,
    ) -> None:
        self.cwd = cwd
        self.agents = agents
        self.reader = reader
        self.agents_gate = agents_gate
        self.started_in = started_in  # the project's folder, if the client says
        # Why no person can be asked, as a clause. Empty if one can.
        self.nobody_to_ask = nobody_to_ask
        # False if the agent's shell switches them off. Then the guard judges each
        # commit and push itself, and refuses those that it cannot judge.
        self.runs_git_hooks = runs_git_hooks
        # Given a folder, what to ask a person before a worktree is added there.
        self.worktree_question = worktree_question
