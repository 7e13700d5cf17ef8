"""Brace expansion: `a{b,c}` and `{1..3}`."""

from gates.shell.tree import Budget, Text, Word
from gates.shell.unknown import UNKNOWN

_MOST_IN_SEQUENCE = 32  # A longer sequence is judged by its two ends.
_MOST_WORDS = 500


def _sequence(inside: str) -> list[str]:
    ends = inside.split("..")[:2]
    if len(ends) == 2 and all(
        end.removeprefix("-").isdecimal() and len(end) < 19 for end in ends
    ):
        first, last = map(int, ends)
        step = 1 if first <= last else -1
        return (
            ends
            if abs(last - first) > _MOST_IN_SEQUENCE
            else list(map(str, range(first, last + step, step)))
        )
    if len(ends) == 2 and all(
        len(end) == 1 and end.isascii() and end.isalpha() for end in ends
    ):
        return [chr(code) for code in range(ord(min(ends)), ord(max(ends)) + 1)][
            :: 1 if ends[0] < ends[1] else -1
        ]
    return []


def _expand_first(text: str, budget: Budget) -> list[str]:
    """The texts that the leftmost group gives, or none if there is no group."""
    opened: list[list[int]] = []  # For each open brace: where it and its commas are.
    leftmost: tuple[int, int, list[str]] = (len(text), 0, [])
    for at, char in enumerate(text):
        budget.spend_on_character()
        if char == "{":
            opened.append([at])
        elif char == "," and opened:
            opened[-1].append(at)
        elif char == "}" and opened and (marks := opened.pop())[0] < leftmost[0]:
            budget.spend(at - marks[0])
            choices = [
                text[start + 1 : end]
                for start, end in zip(marks, [*marks[1:], at], strict=True)
            ]
            if choices := choices if len(choices) > 1 else _sequence(choices[0]):
                leftmost = marks[0], at, choices
    start, end, choices = leftmost
    budget.spend(len(text) * len(choices))
    return [text[:start] + choice + text[end + 1 :] for choice in choices]


def expand_braces(word: Word, budget: Budget) -> list[Word]:
    # Quoted text and expansions take no part, so each stands in as its number between two marks.
    flat = (
        part.text
        if isinstance(part, Text) and not part.quoted and UNKNOWN not in part.text
        else f"\0{number}\0"
        for number, part in enumerate(word)
    )
    waiting = ["".join(flat)]
    done: list[str] = []
    while waiting and len(done) < _MOST_WORDS:
        text = waiting.pop()
        if more := _expand_first(text, budget):
            waiting += reversed(more)
        else:
            done.append(text)
    return [
        [
            word[int(piece)] if odd % 2 else Text(piece, False)
            for odd, piece in enumerate(text.split("\0"))
            if piece
        ]
        for text in done
    ]
