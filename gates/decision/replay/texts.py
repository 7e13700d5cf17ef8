"""The text of each version that a record names.

Only history that others have too is read, so that a clone and CI agree. What a rebase
left behind is rebuilt, and its id proves the copy right.
"""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from gates.decision.replay.guesses import guesses
from gates.decision.replay.steps import File
from gates.repo import history
from gates.repo.git import Repo
from gates.repo.trees import REGULAR, FileChange, entry_at, object_id
from gates.system.files import MB

_LARGEST_MERGED = 16 * MB
_COMMITS_READ = 200  # for each file, on each side
_RECENT_VERSIONS = 10  # of the base, where no record says which it began from
_MOST_GUESSES = 5000  # for each file
_MOST_GUESSED_BYTES = 256 * MB  # for all files together


class Sources(NamedTuple):
    """Where the versions of a change's files can be found."""

    base: str | None  # commits
    tip: str | None
    before: str  # trees
    after: str
    shared: Callable[[], Sequence[str]]  # other branches, as revisions
    at_hand: frozenset[str]  # further blobs that the clone has
    made: dict[str, bytes]  # what replays have merged or rebuilt so far, by id


class _FileHistory:
    """The blobs that one file has been, newest first. Each list is read when needed."""

    def __init__(self, repo: Repo, sources: Sources, file: File) -> None:
        self._repo, self._sources, self._file = repo, sources, file
        self._not_in_base = [f"^{sources.base}"] if sources.base else []

    def at(self, tree: str | None) -> list[str]:
        if tree is None:
            return []
        entries = [entry_at(self._repo, tree, path) for path in self._file]
        return [entry.id for entry in entries if entry and entry.mode in REGULAR]

    def _written_in(self, tips: Sequence[str | None], but: Sequence[str]) -> list[str]:
        revisions = [tip for tip in tips if tip]
        if not revisions:
            return []
        return history.versions(
            self._repo, [*revisions, *but], self._file, _COMMITS_READ
        )

    @functools.cached_property
    def ours(self) -> list[str]:
        committed = self._written_in([self._sources.tip], self._not_in_base)
        return self.at(self._sources.after) + committed

    @functools.cached_property
    def upstream(self) -> list[str]:
        committed = self._written_in([self._sources.base], [])
        return self.at(self._sources.before) + committed

    @functools.cached_property
    def elsewhere(self) -> list[str]:
        return self._written_in(self._sources.shared(), self._not_in_base)

    def holds(self, blob: str) -> bool:
        before, after = self._sources.before, self._sources.after
        if blob in self._sources.at_hand or blob in self.at(before) + self.at(after):
            return True
        return blob in self.ours or blob in self.upstream or blob in self.elsewhere

    def our_work(self) -> list[tuple[str, str]]:
        """Each version of the branch after the one that it is built on."""
        base, tip = self._sources.base, self._sources.tip
        landed = itertools.product(
            self.at(self._sources.before), self.at(self._sources.after)
        )
        fork = history.merge_base(self._repo, base, tip) if base and tip else None
        committed = itertools.product(self.at(fork), self.ours)
        return list(dict.fromkeys([*landed, *committed]))


class Texts:
    def __init__(
        self, repo: Repo, sources: Sources, signed: Iterable[FileChange]
    ) -> None:
        self._repo, self._made, self._signed = repo, sources.made, signed
        self._history = functools.cache(functools.partial(_FileHistory, repo, sources))
        self._rebuilding = functools.cache(self._rebuild)
        self._bytes_left = _MOST_GUESSED_BYTES

    def keep(self, text: bytes) -> str:
        blob = object_id(self._repo, "blob", text)
        self._made[blob] = text
        return blob

    def get(self, file: File, blob: str) -> bytes | None:
        if self._is_known(file, blob) or blob in self._rebuilding(file):
            return self._read(blob)
        return None

    def _is_known(self, file: File, blob: str) -> bool:
        return blob in self._made or self._history(file).holds(blob)

    def _read(self, blob: str) -> bytes | None:
        if blob in self._made:
            return self._made[blob]
        found = self._repo.read(blob, _LARGEST_MERGED)
        if found is None or found.type != "blob" or len(found.data) > _LARGEST_MERGED:
            return None
        return found.data

    @functools.cached_property
    def _named(self) -> dict[str, set[str]]:
        """The blobs that records name, by path."""
        named: dict[str, set[str]] = {}
        for path, *sides in self._signed:
            blobs = [side.id for side in sides if side.mode in REGULAR]
            named.setdefault(path, set()).update(blobs)
        return named

    def _starting_points(self, file: File, known: set[str]) -> list[str]:
        """The versions that the branch may have been built on, the likeliest first."""
        versions = self._history(file)
        named = sorted(known - set(versions.ours))
        ages = [age for age, blob in enumerate(versions.upstream) if blob in named]
        since_then = versions.upstream[: max(ages, default=_RECENT_VERSIONS) + 1]
        return list(dict.fromkeys(named + since_then))

    def _rebuild(self, file: File) -> Iterator[str]:
        """Yields each lost blob as it is found, and goes on from there when asked."""
        named = {blob for path in file for blob in self._named.get(path, ())}
        known = {blob for blob in named if self._is_known(file, blob)}
        starts = self._starting_points(file, known)
        candidates = guesses(self._read, self._history(file).our_work(), starts)
        for text in itertools.islice(candidates, _MOST_GUESSES):
            self._bytes_left -= len(text)
            if self._bytes_left < 0:
                return
            if object_id(self._repo, "blob", text) in named:
                yield self.keep(text)
