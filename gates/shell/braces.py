"""Brace expansion: `a{b,c}` and `{1..3}`."""

from itertools import pairwise

from gates.shell.tree import Budget, Text, Word, unquoted_text

_MOST_IN_SEQUENCE = 32  # A longer sequence is judged by its two ends.
_MOST_WORDS = 500
_MARK = "\0"


def _from_to(first: int, last: int) -> range:
    step = 1 if first <= last else -1
    return range(first, last + step, step)


def _is_number(text: str) -> bool:
    return text.removeprefix("-").isdecimal() and len(text) < 19


def _is_letter(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text.isalpha()


def _sequence(inside: str) -> list[str]:
    if ".." not in inside:
        return []
    first, last = inside.split("..")[:2]
    if _is_letter(first) and _is_letter(last):
        return [chr(code) for code in _from_to(ord(first), ord(last))]
    if not (_is_number(first) and _is_number(last)):
        return []
    if abs(int(last) - int(first)) > _MOST_IN_SEQUENCE:
        return [first, last]
    return [str(number) for number in _from_to(int(first), int(last))]


def _choices(text: str, separators: list[int]) -> list[str]:
    """`separators` says where a group's braces and commas are."""
    pieces = [text[start + 1 : end] for start, end in pairwise(separators)]
    return pieces if len(pieces) > 1 else _sequence(pieces[0])


def _expand_first(text: str, budget: Budget) -> list[str]:
    """The texts that the leftmost group gives, or none if there is no group."""
    open_groups: list[list[int]] = []
    start, end = len(text), 0
    choices: list[str] = []
    for at, char in enumerate(text):
        budget.spend_on_character()
        if char == "{":
            open_groups.append([at])
        elif char == "," and open_groups:
            open_groups[-1].append(at)
        elif char == "}" and open_groups:
            separators = [*open_groups.pop(), at]
            if separators[0] >= start:
                continue
            budget.spend(at - separators[0])
            if found := _choices(text, separators):
                start, end, choices = separators[0], at, found
    budget.spend(len(text) * len(choices))
    return [text[:start] + choice + text[end + 1 :] for choice in choices]


def _flattened(word: Word) -> str:
    """Quoted text and expansions take no part, so each stands in as its number."""
    flat = ""
    for number, part in enumerate(word):
        text = unquoted_text(part)
        flat += text if text and _MARK not in text else f"{_MARK}{number}{_MARK}"
    return flat


def _restored(flat: str, original: Word) -> Word:
    word: Word = []
    for position, piece in enumerate(flat.split(_MARK)):
        if position % 2:
            word.append(original[int(piece)])
        elif piece:
            word.append(Text(piece, False))
    return word


def expand_braces(word: Word, budget: Budget) -> list[Word]:
    waiting = [_flattened(word)]
    done: list[Word] = []
    while waiting and len(done) < _MOST_WORDS:
        flat = waiting.pop()
        if more := _expand_first(flat, budget):
            waiting += reversed(more)
        else:
            done.append(_restored(flat, word))
    return done
