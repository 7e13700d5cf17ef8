"""Where a client finds its route: the settings that say which server gets the code.

A change must not choose the server that reviews it. Nor may its edit just be left out,
since a key that goes with the new server would then be sent to the old one.
"""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from gates.clients.installing import text_at
from gates.clients.session import CallingSession
from gates.repo.git import Repo
from gates.review.asking import Failure, NoReply
from gates.system.text import some

ReadText = Callable[[str], str]  # by its full path; empty if there is no such file
_Route = TypeVar("_Route")


def edits_the_route(paths: Sequence[str]) -> NoReply:
    return NoReply(
        Failure.OTHER,
        "This change or its branch edits how reviewers reach their model "
        f"({some(paths)}), so gates starts none. They can run again once that edit is "
        "on the default branch.",
    )


class Project(NamedTuple):
    repo: Repo
    base_tree: str
    changed_tree: str
    session: CallingSession

    def holds(self, path: str) -> bool:
        return Path(path).is_relative_to(self.repo.top)

    def folders_upwards(self) -> list[str]:
        """The session's folder, then each above it."""
        start = Path(self.session.folder)
        return [str(folder) for folder in (start, *start.parents)]

    def edited_name(self, path: str) -> str | None:
        """Of this file, or of the one that it links to, if the change edits that."""
        spellings = os.path.normpath(path), os.path.realpath(path)
        for each in filter(self.holds, spellings):
            name = os.path.relpath(each, self.repo.top)
            if self._blob(self.base_tree, name) != self._blob(self.changed_tree, name):
                return name
        return None

    def _blob(self, tree: str, name: str) -> bytes:
        found = self.repo.read(f"{tree}:{name}")
        return found.data if found and found.type == "blob" else b""

    def unedited_route(
        self,
        route_from: Callable[[ReadText], _Route],
        what_matters: Callable[[_Route], object] = lambda route: route,
    ) -> _Route:
        """Raises NoReply if it would be another without the change."""
        edited: list[str] = []

        def without_the_change(path: str) -> str:
            name = self.edited_name(path)
            if name is None:
                return text_at(path)
            edited.append(name)
            return self._blob(self.base_tree, name).decode("utf-8-sig", "replace")

        route = route_from(without_the_change)
        if edited and what_matters(route) != what_matters(route_from(text_at)):
            raise edits_the_route(list(dict.fromkeys(edited)))
        return route
