"""What the user is told when the agent's turn ends. It needs no git, since the change may be committed by then."""

from collections.abc import Iterator, Sequence

from gates.review.state import Json
from gates.system.text import plain


def _lines(dispatch: Json) -> Iterator[str]:
    if not (record := dispatch.get("record")):
        yield f"{dispatch['reviewer']}: nothing recorded: {dispatch['problem']}"
        return
    verdict = "approved" if record["approved"] else "requested changes"
    yield f"{dispatch['reviewer']} {verdict}. {record['summary']}".strip()
    yield from (f"  - {line}" for line in record["findings"])


def summary(ended: Sequence[Json]) -> str:
    """Each reviewer's last word."""
    latest = list(
        {
            each["reviewer"]: each
            for each in ended
            if each.get("started") or each.get("record")
        }.values()
    )
    lines = [plain(line) for each in latest for line in _lines(each)]
    if not all(each.get("record", {}).get("approved") for each in latest):
        lines.append(f"For all of it, and the next step: {latest[-1]['report']}")
    return "\n".join(["gates review", *lines]) if lines else ""
