"""What to scan: the lines that a change adds, the whole index, or files on disk."""

import functools
import json
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from gates.change.change import Change, in_reviews, staged_change
from gates.pii.values import find_values
from gates.repo import trees
from gates.repo.git import Repo
from gates.repo.trees import ABSENT, REGULAR
from gates.system.errors import UsageError

if TYPE_CHECKING:
    from gates.pii.risk import Finding
    from gates.trust.policy import Policy

_STRAY_NULS = 8  # Exports leave a few in text; binary files are full of them.
_TABLES = (".csv", ".tsv", ".psv", ".tab")


def _text(data: bytes) -> str:
    """Empty for a binary file. Values are ASCII, so bytes that are not UTF-8 do no harm."""
    encoding = json.detect_encoding(
        data
    )  # UTF-8, -16 or -32: refusing a file would let its values through
    head = data[:8000].decode(encoding, "replace")
    if (
        min(data.count(0, 0, 8000), head.count("\0") + head.count("\ufffd"))
        > _STRAY_NULS
    ):
        return ""
    text = data.decode(encoding, "replace")
    return text if "\n" in text else text.replace("\r", "\n")


def _policy_when_needed(
    repo: Repo, change: Callable[[], Change]
) -> Callable[[], "Policy"]:
    @functools.cache
    def policy() -> "Policy":
        from gates.trust.lookup import trust_for

        return trust_for(repo, change()).policy

    return policy


def _scan(path: str, text: str, policy: Callable[[], "Policy"]) -> list["Finding"]:
    values = find_values(text, is_table=path.lower().endswith(_TABLES))
    if not values:  # Nearly always, so a hook seldom pays for the policy.
        return []
    from gates.pii.risk import judge

    return list(judge(path, text, values, policy()))


def _blobs(repo: Repo, ids: Sequence[str]) -> Iterator[bytes]:
    if len(ids) < 50:  # Too few to be worth another process.
        return map(repo.blob, ids)
    return (
        found.data if found else repo.blob(name)
        for name, found in zip(ids, repo.read_many(ids), strict=True)
    )


def _lines(blobs: Iterable[bytes]) -> Counter[str]:
    return Counter(line.strip() for data in blobs for line in _text(data).split("\n"))


def _on_new_lines(
    findings: list["Finding"], text: str, old: Counter[str]
) -> list["Finding"]:
    """Uses up `old`, so a second copy of a line is new."""
    lines, new = text.split("\n"), set()
    for number in sorted({finding.line for finding in findings}):
        line = lines[number - 1].strip()
        old[line] -= 1
        if old[line] < 0:
            new.add(number)
    return [finding for finding in findings if finding.line in new]


def scan_change(
    repo: Repo, change: Change, only: Collection[str] | None = None
) -> list["Finding"]:
    """A line is not new if the file had it before or, for a new file, if a deleted one did."""
    files = [
        file
        for file in change.files
        if file.new.mode in REGULAR and (only is None or file.path in only)
    ]
    policy = _policy_when_needed(repo, lambda: change)
    deleted = [
        file.old.id
        for file in change.files
        if file.new.mode == ABSENT and file.old.mode in REGULAR
    ]
    moved = functools.cache(lambda: _lines(_blobs(repo, deleted)))
    # From the trees again: for a conflicted file, `before` holds the lines of both sides.
    before = functools.cache(
        lambda: {
            file.path: file.old
            for file in trees.diff(repo, change.before, change.after)
        }
    )
    findings = []
    for file, data in zip(
        files, _blobs(repo, [file.new.id for file in files]), strict=True
    ):
        text = _text(data)
        if found := _scan(file.path, text, policy):
            old = before().get(file.path, file.new)
            findings += _on_new_lines(
                found,
                text,
                _lines([repo.blob(old.id)]) if old.mode in REGULAR else moved(),
            )
    return findings


def scan_tree(repo: Repo, change: Change) -> list["Finding"]:
    """Every file of the change's result."""
    from gates.system.terminal import progress

    everything = trees.diff(repo, trees.empty_tree(repo), change.after)
    files = [
        file
        for file in everything
        if file.new.mode in REGULAR and not in_reviews(file.path)
    ]
    policy, findings = _policy_when_needed(repo, lambda: change), []
    with progress("Scanning", len(files), len(files) > 2000) as advance:
        for file, data in zip(
            files, _blobs(repo, [file.new.id for file in files]), strict=True
        ):
            findings += _scan(file.path, _text(data), policy)
            advance()
    return findings


def from_top(repo: Repo, typed: str) -> str:
    folder, name = os.path.split(os.path.abspath(typed))
    return os.path.relpath(
        os.path.join(os.path.realpath(folder), name), repo.top
    ).replace(os.sep, "/")


def _files_at(repo: Repo, typed: str) -> list[str]:
    if not os.path.lexists(typed):
        raise UsageError(f"There is no file {typed}. Check the path.")
    if not os.path.isdir(typed) or os.path.islink(typed):
        return [from_top(repo, typed)]
    if from_top(repo, typed).partition("/")[0] == "..":
        raise UsageError(
            f"The folder {typed} is outside this repository. Name its files, or run gates pii in it."
        )
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return repo.names("--literal-pathspecs", *listing, "--", from_top(repo, typed))


def scan_files(repo: Repo, typed: Sequence[str]) -> list["Finding"]:
    """Files as they are on disk. A folder stands for those in it that git does not ignore."""
    policy, findings = _policy_when_needed(repo, lambda: staged_change(repo)), []
    for path in dict.fromkeys(path for name in typed for path in _files_at(repo, name)):
        on_disk = os.path.join(repo.top, path)
        if (
            os.path.isfile(on_disk)
            and not os.path.islink(on_disk)
            and not in_reviews(path)
        ):
            with open(on_disk, "rb") as file:
                findings += _scan(path, _text(file.read()), policy)
    return findings
