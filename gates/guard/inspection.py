"""What the rules have seen so far in one tool call."""

from gates.guard.actions import Session
from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from gates.guard.command_rules.git_command import GitCommand
    from gates.guard.places import Location, Places


class Breach:
    """`subject` is the word or path that the rule objects to. `note` is a sentence."""

    def __init__(self, rule: str, subject: str, note: str = "") -> None:
        self.rule = rule
        self.subject = subject
        self.note = note


class Commit:
    def __init__(self, location: "Location", amend: bool, of_index: bool) -> None:
        self.location = location
        self.amend = amend
        self.of_index = of_index  # whether it commits just what is staged now


class Push:
    def __init__(self, location: "Location", args: list[str] | None) -> None:
        self.location = location
        self.args = args  # None unless they and today's refs say what is pushed


class Effects:
    """What the earlier parts of a command line may have done by now."""

    def __init__(self) -> None:
        self.new_files: set[str] = set()  # which it may delete again
        self.written: list[str] = []  # paths at which there may be new work
        self.aliases: dict[str, str] = {}  # git's, set or looked up
        self.made_repository = False
        self.changed_index = False
        self.changed_refs = False
        self.restaged: set[str] = set()  # kinds of change that may be another by now
        self.git_commands: list[GitCommand] = []  # but for those that only read
        # For each work tree, which kinds of change a new stash holds.
        self.stashed: dict[str, tuple[str, ...]] = {}
        # For each, what popped or applied the newest stash, and those kinds.
        self.unstashed: dict[str, tuple[GitCommand, tuple[str, ...]]] = {}


class Inspection:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.command = ""  # the command line, if the action is one
        self.breaches: list[Breach] = []
        self.commits: list[Commit] = []
        self.pushes: list[Push] = []
        self.worktree_question: str | None = None
        self.earlier = Effects()
        self.objections: dict[str, list[str]] = {}  # by project, once looked up
        self.deadline: float | None = None  # for looking at work trees
        self.folders_searched = 0  # for clones
        self._places: Places | None = None

    @property
    def places(self) -> "Places":
        if self._places is None:
            from gates.guard import places

            self._places = places.Places(self.session.cwd, self.session.started_in)
        return self._places

    def report(self, rule: str, subject: str, note: str = "") -> None:
        """`reasons.py` says whether the rule refuses or asks."""
        self.breaches.append(Breach(rule, subject, note))
