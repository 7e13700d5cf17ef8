"""What the probe found. Its JSON form is signed into records, so keys are only added.

It holds no test output, no line of source and no local path.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

MOST_LISTED = 100


class Status(StrEnum):
    """`RAN`, or why the probe claims nothing."""

    RAN = "ran"
    NO_COMMAND = "no-command"
    NO_CODE = "no-code"
    NO_TESTS = "no-tests"
    NO_RUNNER = "no-runner"
    FAILING = "failing"
    SKIPPED = "skipped"
    FLAKY = "flaky"
    TIMEOUT = "timeout"
    NOT_LOADED = "not-loaded"


class Outcome(StrEnum):
    """What became of one version of the code."""

    CAUGHT = "caught"
    SURVIVED = "survived"
    UNKNOWN = "unknown"  # It did not compile or import.
    OUT_OF_TIME = "not_reached"
    SKIPPED = "skipped"


class How(StrEnum):
    """What was done to a survivor's line."""

    UNDONE = "undone"
    FLIPPED = "flipped"
    DISABLED = "disabled"
    DROPPED = "dropped"
    RETURNED = "returned"
    CLAUSE_DROPPED = "clause-dropped"
    BOUNDARY_MOVED = "boundary-moved"
    UNREACHED = "unreached"  # Nothing: no test runs it.


class Survivor(NamedTuple):
    """New code that can be wrong without a changed test failing."""

    path: str
    line: int
    how: str  # a `How`, or a word of a later version
    function: str = ""
    last_line: int = 0  # where it covers several lines


class BentTest(NamedTuple):
    """The base's version of a changed test, which fails on the new code."""

    path: str
    line: int  # in the base
    name: str = ""  # empty where only the file is known
    loads: bool = True


class Sign(NamedTuple):
    """A sign in the diff that a test was weakened."""

    path: str
    line: int
    sign: str


Row = TypeVar("Row", Survivor, BentTest, Sign)


class Tally(NamedTuple):
    """How many versions had each `Outcome`."""

    caught: int = 0
    survived: int = 0
    unknown: int = 0
    not_reached: int = 0
    skipped: int = 0

    @classmethod
    def of(cls, outcomes: Iterable[Outcome]) -> "Tally":
        return cls(**Counter(outcome.value for outcome in outcomes))


class NoClaim(Exception):
    """Ends the probe early. `output` is for the terminal, never for the result."""

    def __init__(self, status: Status, output: bytes = b"") -> None:
        self.status = status
        self.output = output


class ProbeResult(NamedTuple):
    status: Status
    fails_on_base: bool | None = None
    base_loads: bool | None = None
    survivors: tuple[Survivor, ...] = ()
    bent_tests: tuple[BentTest, ...] = ()
    not_loaded: tuple[str, ...] = ()
    signs: tuple[Sign, ...] = ()
    not_listed: int = 0
    hunks: Tally = Tally()
    breaks: Tally = Tally()
    test_milliseconds: int = 0

    @property
    def needs_more_time(self) -> bool:
        left_out = self.hunks.not_reached + self.breaks.not_reached
        return self.status == Status.TIMEOUT or left_out > 0

    def shortened(self) -> "ProbeResult":
        """With the lists cut to a size that a record can hold."""
        lists = (self.survivors, self.bent_tests, self.not_loaded, self.signs)
        left_out = sum(len(entries[MOST_LISTED:]) for entries in lists)
        return self._replace(
            survivors=self.survivors[:MOST_LISTED],
            bent_tests=self.bent_tests[:MOST_LISTED],
            not_loaded=self.not_loaded[:MOST_LISTED],
            signs=self.signs[:MOST_LISTED],
            not_listed=self.not_listed + left_out,
        )

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {
            "status": self.status.value,
            "survivors": list(map(_survivor_json, self.survivors)),
            "bent_tests": [test._asdict() for test in self.bent_tests],
            "not_loaded": list(self.not_loaded),
            "signs": [sign._asdict() for sign in self.signs],
            "hunks": self.hunks._asdict(),
            "breaks": self.breaks._asdict(),
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any] | None) -> "ProbeResult | None":
        """None unless it is well formed. Keys that are not known here are ignored."""
        if data is None:
            return None
        try:
            return cls(
                status=Status(data["status"]),
                fails_on_base=_checked(data.get("fails_on_base"), bool | None),
                base_loads=_checked(data.get("base_loads"), bool | None),
                survivors=_rows(Survivor, data.get("survivors", [])),
                bent_tests=_rows(BentTest, data.get("bent_tests", [])),
                not_loaded=_paths(data.get("not_loaded", [])),
                signs=_rows(Sign, data.get("signs", [])),
                not_listed=_checked(data.get("not_listed", 0), int),
                hunks=Tally(**_fields(Tally, data.get("hunks", {}))),
                breaks=Tally(**_fields(Tally, data.get("breaks", {}))),
                test_milliseconds=_checked(data.get("test_milliseconds", 0), int),
            )
        except (LookupError, TypeError, ValueError):
            return None


def _survivor_json(survivor: Survivor) -> dict[str, Any]:
    data = survivor._asdict() | {"how": str(survivor.how)}
    for optional in ("function", "last_line"):
        if not data[optional]:
            del data[optional]
    return data


def _checked(value: Any, expected: Any) -> Any:
    if not isinstance(value, expected):
        raise TypeError(value)
    return value


def _fields(record: type, data: Any) -> dict[str, Any]:
    return {
        name: _checked(data[name], expected)
        for name, expected in record.__annotations__.items()
        if name in _checked(data, Mapping)
    }


def _rows(record: type[Row], rows: Any) -> tuple[Row, ...]:
    return tuple(record(**_fields(record, row)) for row in _checked(rows, list))


def _paths(paths: Any) -> tuple[str, ...]:
    return tuple(_checked(path, str) for path in _checked(paths, list))
