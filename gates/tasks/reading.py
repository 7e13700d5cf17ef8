"""Reading a plan, in whichever layout it has."""

import contextlib
import re
from collections.abc import Sequence

from gates.system.errors import UsageError
from gates.system.text import plain
from gates.tasks.labelled import LabelledPlan
from gates.tasks.markdown import Line, read_lines
from gates.tasks.plan import BadPlan, Plan, check_globs


def _lines_as_meant(rows: Sequence[str]) -> list[Line]:
    try:
        return read_lines(rows, nest_fences=True)
    except BadPlan:
        return read_lines(rows)


def _read(path: str, rows: Sequence[str]) -> Plan:
    """Our own layout comes first. Where no other fits, it also names the fault."""
    ours = None
    with contextlib.suppress(BadPlan):  # Its code blocks may yet close if they nest.
        ours = LabelledPlan(rows)
    if ours and ours.is_complete:
        return ours.read(path)
    # Their patterns take 5 ms to compile.
    from gates.tasks import outline
    from gates.tasks.unlabelled import read_unlabelled

    lines = _lines_as_meant(rows)
    starts = outline.task_starts(lines)
    if not starts and not (ours and ours.is_partly_complete):
        starts = outline.plain_boxes(lines)
    plan = read_unlabelled(path, rows, lines, starts) if starts else None
    return plan or LabelledPlan(rows).read(path)


def parse_plan(path: str, text: str) -> Plan:
    try:
        plan = _read(path, re.split(r"\r*\n|\r", text))
        check_globs(plan)
    except BadPlan as error:
        raise UsageError(plain(f"{path}:{error}")) from None
    return plan
