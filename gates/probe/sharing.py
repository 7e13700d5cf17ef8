"""Whether runs of the tests would meet in a file or a server outside their checkouts.

A trial side by side cannot tell: the same code writes the same there, and passes.
"""

import re
from collections.abc import Iterable

from gates.probe.changed import Source
from gates.probe.reach import Reach

# Each checkout has a temporary folder of its own, but not if its path is spelled out.
_FIXED_PLACE = re.compile(
    rb"""["'`\s=>:](/(private/|var/)?tmp|/dev/shm)\b|["'`]~/|\$HOME\b"""
    rb"|\b(homedir|UserHomeDir|Path\.home)\("
)


def share_something(reach: Reach | None, sources: Iterable[Source]) -> bool:
    """As the first run showed. Of processes that it could not watch, by their text."""
    if reach and reach.sharing:
        return True
    if reach and not reach.spawning:
        return False
    return any(_FIXED_PLACE.search(source.new) for source in sources)
