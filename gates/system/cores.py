"""Spreading many small calls over the cores, for work that releases Python's lock."""

import math
import os
from collections.abc import Callable, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")
_MOST_THREADS = 4  # More only wait for the lock.


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def on_every_core(
    work: Callable[[_Item], _Answer], items: Sequence[_Item], least_share: int
) -> list[_Answer]:
    """The answers in order. No thread is started for fewer than `least_share` items."""
    threads = min(usable_cores(), _MOST_THREADS, len(items) // least_share)
    if threads < 2:
        return list(map(work, items))
    from concurrent.futures import ThreadPoolExecutor

    size = math.ceil(len(items) / threads)
    shares = [items[start : start + size] for start in range(0, len(items), size)]
    with ThreadPoolExecutor(threads) as pool:
        answers = pool.map(lambda share: list(map(work, share)), shares)
    return [answer for share in answers for answer in share]
