"""Which tasks wait for which."""

import graphlib
import heapq
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gates.tasks.plan import BadPlan


class Place(NamedTuple):
    """A task's place in a plan whose order holds."""

    id: str
    stated: tuple[str, ...] | None  # None if it says nothing of dependencies
    parallel: bool  # marked [P]
    group: int  # Tasks under one heading, or of one parent, have the same.
    phase: int  # 0 where stated dependencies are all that count


def check_no_circle(
    depends: Mapping[str, Sequence[str]], lines: Mapping[str, int]
) -> None:
    try:
        graphlib.TopologicalSorter(depends).prepare()
    except graphlib.CycleError as error:
        circle = error.args[1][::-1]
        raise BadPlan(
            lines[circle[0]],
            f"these tasks wait for each other: {' -> '.join(circle)}. Remove one link.",
        ) from None


def _in_working_order(places: Sequence[Place]) -> Iterator[Place]:
    """The plan's order, but that a task comes after those it says it depends on."""
    position = {place.id: at for at, place in enumerate(places)}
    sorter = graphlib.TopologicalSorter({one.id: one.stated or () for one in places})
    sorter.prepare()
    ready: list[int] = []
    while sorter.is_active():
        for task_id in sorter.get_ready():
            heapq.heappush(ready, position[task_id])
        place = places[heapq.heappop(ready)]
        sorter.done(place.id)
        yield place


def dependencies(places: Sequence[Place]) -> dict[str, tuple[str, ...]]:
    """Each task waits for all before it, or for what it states and the earlier phases.

    A run of [P] tasks in one group does not wait for each other. Only the nearest are
    listed, since those wait for the rest.
    """
    found: dict[str, tuple[str, ...]] = {}
    loose_ends: tuple[str, ...] = ()  # the tasks that none waits for yet
    before_phase: dict[int, tuple[str, ...]] = {0: ()}
    before_run: tuple[str, ...] = ()
    run_group = None
    for place in _in_working_order(places):
        before_phase.setdefault(place.phase, loose_ends)
        if not place.parallel or place.group != run_group:
            before_run = loose_ends
        run_group = place.group if place.parallel else None
        if place.stated is None:
            waits_for = before_run
        else:
            waits_for = tuple(dict.fromkeys(place.stated + before_phase[place.phase]))
        found[place.id] = waits_for
        loose_ends = (*(end for end in loose_ends if end not in waits_for), place.id)
    return found
