"""What the rules have found in one tool call."""

from gates.guard.answer import Refusal
from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from gates.guard.rules.places import Places


class Findings:
    def __init__(self, cwd: str, text: str = "") -> None:
        self.cwd, self.text = cwd, text  # `text` is the command line, if there is one.
        self.found: list[tuple[str, str]] = []
        self.made: set[str] = (
            set()
        )  # New files that the command line has written, and so may delete.
        self.objections: dict[str, list[str]] = {}  # By project, once looked up.
        self._places: Places | None = None

    @property
    def places(self) -> "Places":
        if self._places is None:
            from gates.guard.rules import places

            self._places = places.Places(self.cwd)
        return self._places

    def refuse(self, rule: str, subject: str) -> None:
        """`subject` is the word or path that the rule objects to."""
        self.found.append((rule, subject))

    def refusal(self) -> Refusal | None:
        if not self.found:
            return None
        from gates.guard.rules.reasons import first_refusal

        return first_refusal(self.found, self.cwd)
