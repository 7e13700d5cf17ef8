"""What was asked for, which reviewers judge a change against."""

import hashlib
from typing import Any, NamedTuple


class Brief(NamedTuple):
    text: str = ""
    from_plan: bool = False  # otherwise it is the author's claim
    claim: str = ""  # the implementer's report
    outside: tuple[str, ...] = ()  # changed paths that the task does not own
    task: dict[str, Any] | None = None  # for the record

    @property
    def digest(self) -> str | None:
        return hashlib.sha256(self.text.encode()).hexdigest() if self.text else None
