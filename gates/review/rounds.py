"""One change through all its rounds: every answer that an agent gave on it."""

from typing import Any, NamedTuple

from gates.change.change import Change, signed_trees
from gates.repo.git import Repo
from gates.repo.trees import FileChange
from gates.review import state, typed_state
from gates.review.report import Report
from gates.system import locks

_MOST_KEPT = 20  # with a rejection standing, and as many without


class Version(NamedTuple):
    """One version of a change, as a record names it."""

    base_tree: str
    tree: str


def version_of(repo: Repo, change: Change) -> Version:
    return Version(*signed_trees(repo, change))


class CommandLine(NamedTuple):
    """How to spell a gates command for the same change, also from a hook."""

    gates: str
    flags: str

    def line(self, name: str) -> str:
        return f"{self.gates} {name}{self.flags}"


class Request(NamedTuple):
    """What the author gives. It is kept, so that no later round can dodge it."""

    brief: str = ""
    task: str = ""  # PLAN#ID, the plan's path being absolute
    claim: str = ""


class Answer(NamedTuple):
    reviewer: str
    version: Version
    before: str  # real trees, as in `Change`
    after: str
    brief: str | None  # its digest
    report: Report
    record_path: str = ""  # empty if it could not be signed
    record_text: str = ""  # a rejection's, to put it back if it is unstaged


class Latest(NamedTuple):
    """The change as gates last saw it."""

    top: str
    whole_branch: bool
    files: tuple[FileChange, ...]
    before: str
    after: str
    time: float
    can_stash: bool
    max_rounds: int
    commands: CommandLine


class Rounds(NamedTuple):
    id: str
    latest: Latest
    answers: tuple[Answer, ...] = ()
    request: Request = Request()
    task: dict[str, Any] | None = None  # for the record
    closed: bool = False  # A person has approved, so what follows starts afresh.

    def command(self, name: str) -> str:
        return self.latest.commands.line(name)

    def with_answer(self, answer: Answer) -> "Rounds":
        return self._replace(answers=(*self.answers, answer))

    def answers_by(self, reviewer: str) -> list[Answer]:
        return [answer for answer in self.answers if answer.reviewer == reviewer]

    def last_answer_by(self, reviewer: str) -> Answer | None:
        return next(reversed(self.answers_by(reviewer)), None)

    def rejections_of(self, version: Version) -> list[Answer]:
        return [
            answer
            for answer in self.answers
            if answer.version == version and not answer.report.approved
        ]

    def rejected_versions(self) -> set[Version]:
        """Those since the last one that the whole panel approved."""
        panel = {answer.reviewer for answer in self.answers}
        rejected: set[Version] = set()
        approvers: dict[Version, set[str]] = {}
        for answer in self.answers:
            if not answer.report.approved:
                rejected.add(answer.version)
            elif answer.version not in rejected:
                approvers.setdefault(answer.version, set()).add(answer.reviewer)
                if approvers[answer.version] == panel:
                    rejected.clear()
        return rejected


def _folder(repo: Repo) -> str:
    return state.path(repo.common_dir, "rounds")


def _file(repo: Repo, rounds_id: str) -> str:
    return state.path(repo.common_dir, "rounds", f"{rounds_id}.json")


def lock_rounds(repo: Repo) -> locks.Lock:
    return locks.lock(_folder(repo))


def load_rounds(repo: Repo, rounds_id: str) -> Rounds | None:
    return typed_state.load(Rounds, _file(repo, rounds_id))


def save_rounds(repo: Repo, rounds: Rounds) -> None:
    """Call it under `lock_rounds`."""
    state.save(_file(repo, rounds.id), rounds)


def all_rounds(repo: Repo) -> list[Rounds]:
    """Newest first."""
    found = [typed_state.load(Rounds, file) for file in state.files_in(_folder(repo))]
    return sorted(filter(None, found), key=lambda rounds: -rounds.latest.time)


def prune_rounds(repo: Repo) -> None:
    """However much else is reviewed meanwhile, a parked change keeps its rounds."""
    known = all_rounds(repo)
    contested = [rounds for rounds in known if rounds.rejected_versions()]
    settled = [rounds for rounds in known if not rounds.rejected_versions()]
    for old in contested[_MOST_KEPT:] + settled[_MOST_KEPT:]:
        state.remove(_file(repo, old.id))
