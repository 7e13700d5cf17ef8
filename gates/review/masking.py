"""Keeping out of a packet what the PII gate would block in the files that it quotes.

A value's label may be far from the lines that are shown, so files are scanned whole.
"""

import re
from collections.abc import Sequence

from gates.change.change import in_reviews
from gates.pii.masking import mask_diff, mask_file
from gates.repo import trees
from gates.repo.git import Repo
from gates.repo.trees import REGULAR
from gates.review.diffs import FileDiff
from gates.trust.policy import Policy

_HUNK_START = r"(?m)^(@@ -\S+ \+\S+ @@)"
_THREE_DIGITS = r"[0-9][^0-9\n]*+[0-9][^0-9\n]*+[0-9]"


def _may_show_a_value(diff: FileDiff) -> bool:
    """Each has a line with three digits or more. Most hunks have none."""
    hunks = re.split(_HUNK_START, diff.text)[2::2]
    return any(re.search(_THREE_DIGITS, hunk) for hunk in hunks)


def _lines(data: bytes) -> list[str]:
    """As a diff spells them."""
    return data.decode(errors="backslashreplace").split("\n")


class Masker:
    """For one packet. A line that any of its files must hide is hidden in all."""

    def __init__(self, repo: Repo, policy: Policy) -> None:
        self._repo = repo
        self._policy = policy
        self._scanned: set[tuple[str, str]] = set()  # paths, each with a blob's id
        self._masked_lines: dict[str, str] = {}

    def _scan(self, path: str, blob_id: str) -> None:
        if (path, blob_id) in self._scanned:
            return
        self._scanned.add((path, blob_id))
        data = self._repo.blob(blob_id)
        masked = mask_file(path, data, self._policy)
        if masked == data:
            return
        for line, hidden in zip(_lines(data), _lines(masked), strict=False):
            if hidden.count("*") > line.count("*"):
                # Another header may have labelled another cell. `*` sorts first.
                before = self._masked_lines.get(line, hidden)
                self._masked_lines[line] = "".join(map(min, before, hidden))

    def _scan_changed(self, old: str, new: str, but_for: set[str]) -> None:
        """Both versions of each file, also under a name that it was moved from."""
        for file in trees.diff(self._repo, old, new):
            if file.path in but_for or in_reviews(file.path):
                continue
            for entry in (file.old, file.new):
                if entry.mode in REGULAR:
                    self._scan(file.path, entry.id)

    def _line(self, line: str) -> str:
        return self._masked_lines.get(line, line)

    def _diff(self, diff: FileDiff) -> FileDiff:
        text = diff.text
        if self._masked_lines:
            # There git quotes a line from above the hunk, and may cut a value short.
            text = re.sub(rf"{_HUNK_START} .*[0-9].*", r"\1", text)
            lines = (line[:1] + self._line(line[1:]) for line in text.split("\n"))
            text = "\n".join(lines)
        return diff._replace(text=mask_diff(diff.path, text, self._policy))

    def diffs(self, old: str, new: str, diffs: Sequence[FileDiff]) -> list[FileDiff]:
        """`diffs` are from the tree `old` to the tree `new`."""
        if suspects := {diff.path for diff in diffs if _may_show_a_value(diff)}:
            harmless = {diff.path for diff in diffs} - suspects
            self._scan_changed(old, new, but_for=harmless)
        return [self._diff(diff) for diff in diffs]

    def source_line(self, tree: str, path: str, number: int) -> str:
        """Empty if there is no such line."""
        entry = trees.entry_at(self._repo, tree, path)
        if entry is None or entry.mode not in REGULAR:
            return ""
        self._scan(path, entry.id)
        lines = _lines(self._repo.blob(entry.id))
        return self._line(lines[number - 1]) if 0 < number <= len(lines) else ""
