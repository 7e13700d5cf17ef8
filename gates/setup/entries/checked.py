"""An edit of a user's file counts only if parsing shows that it did as meant."""

from collections.abc import Callable, Iterable

from gates.system.errors import Refused, UsageError


def first_that_holds(
    path: str,
    text: str,
    attempts: Callable[[], Iterable[str]],
    holds: Callable[[str], bool],
    by_hand: str,
) -> str:
    """`by_hand` ends the sentence "Please ...", for when no attempt holds."""
    try:
        for new in attempts():
            try:
                if holds(new):
                    return new
            except UsageError:
                continue
    except ValueError:
        pass
    if "\r" in text:
        raise Refused(
            f"{path} has lines that end in CR alone. "
            "Save it with LF or CRLF, then try again."
        )
    raise Refused(
        f"{path} is laid out in a way that gates cannot edit safely. "
        f"Before you try again, please {by_hand}"
    )
