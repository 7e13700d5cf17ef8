"""Putting other people's text into a prompt, so that it stays text and none is lost."""

import functools
import os
import re

from gates.pii.masking import mask_blocked
from gates.review.workfolder import WORK_FOLDER

INLINE_TEXT = 20_000  # characters of a brief, a claim or a list

_FILE_SIZE = 40_000  # what an agent's tool for reading returns in one call
_LONGEST_LINE = 1900  # and the longest line that it returns whole
_UNSEEN = re.compile(
    "[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f"  # controls
    "\u2028-\u202e\u2066-\u2069\u200e\u200f"  # what reorders text
    "\xad\u115f\u1160\u200b-\u200d\u2060-\u2064\u3164\ufeff\uffa0"  # blanks
    "\ufe00-\ufe0f\U000e0000-\U000e01ef"  # tags and selectors, which can carry data
    "\ud800-\udfff]|\r(?!\n)"
)


def _spelled_out(found: re.Match[str]) -> str:
    return ascii(found[0])[1:-1]


def _visible(text: str) -> str:
    return _UNSEEN.sub(_spelled_out, text)


def _folded(line: str) -> str:
    starts = range(0, len(line), _LONGEST_LINE)
    return "\\\n".join(line[start : start + _LONGEST_LINE] for start in starts)


class Fences:
    """For one packet. What is too big for a prompt gathers in `files`."""

    def __init__(self) -> None:
        # Drawn after the material was written, so the material cannot hold it.
        self.tag = os.urandom(8).hex()
        self.files: dict[str, str] = {}  # by name in the work folder
        self._filed: dict[str, str] = {}
        self._masked = functools.cache(mask_blocked)  # Reviewers share most texts.

    def inline(self, label: str, text: str) -> str:
        return fenced(self.tag, label, text)

    def in_files(self, label: str, text: str) -> str:
        """Names the files that now hold `text`."""
        if text not in self._filed:
            self._filed[text] = self._add_files(label, text)
        return self._filed[text]

    def _add_files(self, label: str, text: str) -> str:
        folded = "\n".join(map(_folded, _visible(text).split("\n")))
        names = []
        for piece in re.findall(rf"(?s).{{1,{_FILE_SIZE}}}(?:\n|\Z)", folded):
            names.append(f"{len(self.files) + 1}.txt")
            self.files[f"{self.tag}/{names[-1]}"] = self.inline(label, piece)
        first = f"{WORK_FOLDER}/{self.tag}/{names[0]}"
        return first if len(names) == 1 else f"{first} to {names[-1]}"

    def wherever_it_fits(self, label: str, text: str) -> str:
        """For all but diffs, which are masked file by file."""
        text = self._masked(text)
        if len(text) <= INLINE_TEXT:
            return self.inline(label, text)
        where = self.in_files(label, text)
        return f"This is too big to include. Read all of it, in {where}\n"


def fenced(tag: str, label: str, text: str) -> str:
    text = _visible(text).replace(tag, "").removesuffix("\n")
    return f"<<<{tag} {label}\n{text}\n{tag}>>>\n"
