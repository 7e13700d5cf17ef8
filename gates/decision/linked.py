"""What symbolic links lead to. Through one, a document can be run or obeyed."""

import functools
import posixpath
from collections.abc import Mapping
from typing import NamedTuple

from gates.change.prose import has_prose_name
from gates.repo.git import Repo
from gates.repo.listing import symbolic_links
from gates.trust.agent_files import is_obeyed

_MOST_HOPS = 40  # as Linux allows


def _resolved(path: str, links: Mapping[str, str]) -> str:
    """Where `path` leads. `links` gives each link's target as it is written."""
    done, to_do, hops = "", path.split("/"), 0
    while to_do and hops <= _MOST_HOPS:
        here = posixpath.normpath(posixpath.join(done, to_do.pop(0)))
        if here in links and not links[here].startswith("/"):
            to_do[:0] = links[here].split("/")
            hops += 1
        else:
            done = "" if here == "." else here
    return done


class Links(NamedTuple):
    targets: Mapping[str, str]  # by each link's path

    def give_effect_to(self, path: str) -> bool:
        """Whether `path` can be reached under a name that is not a document's."""
        for link, target in self.targets.items():
            if path == target or path.startswith(f"{target}/"):
                other_name = link + path.removeprefix(target)
                if is_obeyed(other_name) or not has_prose_name(other_name):
                    return True
        return False


@functools.lru_cache(maxsize=2)
def links_in(repo: Repo, tree: str) -> Links:
    written = symbolic_links(repo, tree)
    return Links({link: _resolved(link, written) for link in written})
