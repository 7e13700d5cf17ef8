"""Whether signed file changes, chained, are a change's file changes: no more and no fewer."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from gates.change.change import Change
from gates.repo import history
from gates.repo.git import Repo
from gates.repo.trees import REGULAR, Entry, FileChange, object_id

Step = tuple[FileChange, ...]  # what one record signed

SEARCH_LIMIT = 20_000  # sets of records tried for one chain; past it, there is no match
_UPSTREAM_EDITS = 200  # how many of upstream's edits to one file a rebase may take in
_ANY_EDITS = (
    10  # the same, with the branch's own, where it is not known which are upstream's
)


def _loose_ends(edits: Iterable[FileChange]) -> tuple[list[Entry], list[Entry]]:
    """Where edits of one file start and end, once each result has been paired with the edit that starts from it."""
    balance = Counter[Entry]()
    for edit in edits:
        balance[edit.old] -= 1
        balance[edit.new] += 1
    return list((-balance).elements()), list(balance.elements())


class Matcher:
    """Remembers merges and the blobs that they rebuild, so give it a range's commits oldest first."""

    def __init__(
        self, repo: Repo, upstream: str | None = None, sent: Sequence[str] = ()
    ) -> None:
        """At a push, `sent` are the revisions that the remote will have: CI can use no blob but theirs."""
        self._repo, self._upstream, self._sent = repo, upstream, sent
        self._rebuilt: dict[str, bytes] = {}
        self._searched: set[tuple[str, str]] = set()
        self._carried: dict[tuple[FileChange, FileChange], bool] = {}

    def chain(
        self,
        change: Change,
        steps: Iterable[Step],
        through: Sequence[Step] | None = None,
    ) -> list[Step] | None:
        """The steps that add up to `change`. With `through`, one must be from those, and no file may need a merge."""
        known = list(dict.fromkeys(steps))
        if change.files in (known if through is None else through):
            return [change.files]
        touching: dict[str, dict[int, FileChange]] = {}
        for number, step in enumerate(known):
            for edit in step:
                touching.setdefault(edit.path, {})[number] = edit
        if not change.files or any(file.path not in touching for file in change.files):
            return None
        starts = (
            [frozenset[int]()]
            if through is None
            else [frozenset([known.index(step)]) for step in through]
        )
        found = self._search(change, known, touching, starts, merging=through is None)
        return None if found is None else [known[number] for number in sorted(found)]

    def uncovered(self, change: Change, steps: Sequence[Step]) -> list[str]:
        """The change's paths that these steps do not account for, each taken alone."""
        edits: dict[str, list[Step]] = {}
        for edit in itertools.chain(*steps):
            edits.setdefault(edit.path, []).append((edit,))
        return [
            f.path
            for f in change.files
            if not self.chain(change._replace(files=(f,)), edits.get(f.path, ()))
        ]

    def _search(
        self,
        change: Change,
        steps: Sequence[Step],
        touching: dict[str, dict[int, FileChange]],
        stack: list[frozenset[int]],
        merging: bool,
    ) -> frozenset[int] | None:
        """Takes the first path that does not add up yet, and tries each step that continues its edits."""
        wanted = {file.path: file for file in change.files}
        seen = set(stack)
        while stack and len(seen) < SEARCH_LIMIT:
            chosen = stack.pop()
            for path in dict.fromkeys(
                [*wanted, *(edit.path for number in chosen for edit in steps[number])]
            ):
                edits = [
                    edit for number, edit in touching[path].items() if number in chosen
                ]
                if not self._adds_up(
                    edits, wanted.get(path), change.base_commit, merging
                ):
                    break
            else:
                return chosen
            starts, ends = _loose_ends(edits)
            for number, edit in touching[path].items():
                if (not starts or edit.new in starts or edit.old in ends) and (
                    more := chosen | {number}
                ) not in seen:
                    seen.add(more)
                    stack.append(more)
        return None

    def _adds_up(
        self,
        edits: Sequence[FileChange],
        made: FileChange | None,
        base: str | None,
        merging: bool,
    ) -> bool:
        starts, ends = _loose_ends(edits)
        if made is None or not edits:
            return made is None and not starts
        if (starts, ends) == _loose_ends([made]):
            return (
                bool(starts) or made in edits
            )  # Only a merge's conflict can be a change that changes nothing.
        if not merging or len(starts) != 1:
            return False
        pair = FileChange(made.path, starts[0], ends[0]), made
        if pair not in self._carried:
            self._carried[pair] = self._carries(*pair, base)
        return self._carried[pair]

    def _carries(self, signed: FileChange, made: FileChange, base: str | None) -> bool:
        """Whether `made` is `signed` plus only what upstream did to the same file."""
        from gates.repo.merges import merge_file

        modes = (signed.old.mode, signed.new.mode), (made.old.mode, made.new.mode)
        if (
            not all(mode in REGULAR for pair in modes for mode in pair)
            or signed.old == made.old
        ):
            return False
        if modes[0] != modes[1] and any(old != new for old, new in modes):
            return False
        before, after = self._repo.blob(made.old.id), self._repo.blob(made.new.id)
        signed_before = self._recover(signed.old.id, before, made.path, base)
        if signed_before is None:
            return False
        # Undoing upstream's edit must give what was signed, and redoing it what was committed.
        signed_after = merge_file(before, after, signed_before)
        if (
            signed_after is None
            or object_id(self._repo, "blob", signed_after) != signed.new.id
        ):
            return False
        self._rebuilt[signed.new.id] = signed_after
        return merge_file(signed_before, signed_after, before) == after

    def _recover(
        self, blob: str, rebased: bytes, path: str, base: str | None
    ) -> bytes | None:
        """A blob that a rebase may have left behind in its author's clone. Its id proves any rebuilt copy right."""
        if blob in self._rebuilt:
            return self._rebuilt[blob]
        if (
            (found := self._repo.read(blob))
            and found.type == "blob"
            and self._ci_has(blob, path)
        ):
            return found.data
        if base and (blob, base) not in self._searched:
            self._searched.add((blob, base))
            for text in self._without_earlier_edits(rebased, path, base):
                if object_id(self._repo, "blob", text) == blob:
                    return self._rebuilt.setdefault(blob, text)
        return None

    def _ci_has(self, blob: str, path: str) -> bool:
        return not self._sent or history.ever_held(self._repo, self._sent, path, blob)

    def _without_earlier_edits(
        self, text: bytes, path: str, base: str
    ) -> Iterator[bytes]:
        from gates.repo.merges import merge_file

        def versions(tip: str | None, most: int) -> list[bytes]:
            commits = history.touching(self._repo, tip, path, most) if tip else ()
            return [
                found.data
                for commit in commits
                if (found := self._repo.read(f"{commit}:{path}"))
            ]

        theirs = versions(
            self._upstream and history.merge_base(self._repo, self._upstream, base),
            _UPSTREAM_EDITS,
        )
        likely = [(theirs[0], older) for older in theirs[1:]]
        for newer, older in (
            *likely,
            *itertools.combinations(versions(base, _ANY_EDITS), 2),
        ):
            if (undone := merge_file(newer, text, older)) is not None:
                yield undone
