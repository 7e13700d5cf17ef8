"""A place where a change weakens tests, and the kinds of weakening."""

from typing import NamedTuple

DELETED_TEST = "deleted-test"
DELETED_CASE = "deleted-case"
ADDED_SKIP = "added-skip"
REMOVED_ASSERTION = "removed-assertion"
LOOSENED_ASSERTION = "loosened-assertion"
ALWAYS_TRUE = "always-true"
UNREACHABLE = "unreachable-assertion"
CHANGED_EXPECTATION = "changed-expectation"
BROADER_EXCEPTION = "broader-exception"
DESELECTED = "deselected-tests"
LOWERED_THRESHOLD = "lowered-threshold"
UNREADABLE = "unreadable-tests"
REWRITTEN = "rewritten-assertion"
NO_ASSERTION = "no-assertion"
RUNNER_CONFIG = "runner-config"

_WORDS = {
    DELETED_TEST: "a test was deleted or is no longer collected",
    DELETED_CASE: "a case was deleted",
    ADDED_SKIP: "a test is now skipped or left out",
    REMOVED_ASSERTION: "an assertion was removed",
    LOOSENED_ASSERTION: "an assertion was loosened",
    ALWAYS_TRUE: "an assertion is now always true",
    UNREACHABLE: "an assertion may no longer run, or fail",
    CHANGED_EXPECTATION: "an expected value or outcome was changed",
    BROADER_EXCEPTION: "a broader exception is expected",
    DESELECTED: "the runner's settings leave out tests, or their failures",
    LOWERED_THRESHOLD: "a threshold was lowered",
    UNREADABLE: "the file is too large or too deeply nested to compare",
    REWRITTEN: "a check was rewritten or replaced, and may ask for less",
    NO_ASSERTION: "a new test has no assertion",
    RUNNER_CONFIG: "the test runner's settings changed",
}
# Worth a reviewer's look, but no reason to ask for a review.
_HINTS = (REWRITTEN, NO_ASSERTION, RUNNER_CONFIG)
_LONGEST_DETAIL = 80
# One command may ask about the same files several times.
REMEMBERED_FILES = 1024


def describe(kind: str) -> str:
    return _WORDS.get(kind, kind)


class Weakening(NamedTuple):
    path: str
    line: int  # in the old version, for what is gone
    kind: str
    detail: str = ""  # the user's own text, such as a test's name

    @property
    def blocks(self) -> bool:
        return self.kind not in _HINTS

    def in_doubt(self) -> "Weakening":
        """The same place, where the change adds what may stand in for the loss."""
        return self._replace(kind=REWRITTEN)

    @property
    def description(self) -> str:
        detail = " ".join(self.detail[: 10 * _LONGEST_DETAIL].split())
        if len(detail) > _LONGEST_DETAIL:
            detail = detail[: _LONGEST_DETAIL - 3] + "..."
        return f"{describe(self.kind)}: {detail}" if detail else describe(self.kind)


class Versions(NamedTuple):
    """A changed file's text. It is empty where there is no file."""

    path: str
    old: str
    new: str
    holds_code: bool = False  # as a Rust file with its tests inside does


def decode(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
