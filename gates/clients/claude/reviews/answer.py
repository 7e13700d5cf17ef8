"""Taking a reviewer's answer from the harness."""

from gates.guard.answer import Refusal
from gates.repo.git import GitError, Repo
from gates.review import dispatches, rounds, state
from gates.review.answers import record_for_packet
from gates.review.dispatches import ANSWERED, VOID
from gates.review.report import BadReport, place
from gates.review.state import Json
from gates.system.errors import Refused
from gates.system.text import plain
from gates.trust.record import Record, Reviewer

_FINDINGS_SHOWN = 5
_WIDEST = 300


def _cut(text: str) -> str:
    return text if len(text) <= _WIDEST else f"{text[:_WIDEST]}..."


def _in_short(record: Record) -> Json:
    found = sorted(
        (f for f in record.findings if f.status == "open"),
        key=lambda finding: not finding.blocks,
    )
    lines = [_cut(f"{f.severity} {place(f)}: {f.message}") for f in found]
    if len(lines) > _FINDINGS_SHOWN:
        lines[_FINDINGS_SHOWN:] = [f"and {len(lines) - _FINDINGS_SHOWN} more"]
    return {
        "approved": record.approved,
        "summary": _cut(record.summary),
        "findings": lines,
    }


def take(common_dir: str, call: str, dispatch: Json, text: str) -> Refusal | None:
    """Exit 2 gives the reviewer another turn, both when it stops and when it hands back."""
    try:
        packet = state.load(
            state.packet_file(common_dir, dispatch["top"], dispatch["packet"])
        )
        if not packet:
            raise Refused("Its packet is gone.")
        with Repo(dispatch["top"]) as repo:
            record = record_for_packet(
                repo,
                packet,
                Reviewer(dispatch["reviewer"], "agent", dispatch["model"], "hook"),
                text,
            )
            stop = rounds.out_of_rounds(
                rounds.case_of(repo, packet), (record.base_tree, record.tree)
            )
        dispatches.update(
            common_dir,
            call,
            end=ANSWERED,
            record=_in_short(record),
            stop=stop,
            problem="",
            told=False,
        )
    except BadReport as error:
        if not dispatch.get("sent_back"):
            dispatches.update(common_dir, call, sent_back=True)
            return Refusal("bad-report", error.for_reviewer)
        problem = f"its report was malformed twice. {_cut(str(error))}"
        dispatches.update(
            common_dir, call, end=VOID, problem=plain(problem).rstrip(".")
        )
    except (Refused, GitError, OSError) as error:
        dispatches.update(
            common_dir,
            call,
            end=ANSWERED,
            problem=plain(" ".join(str(error).split())).rstrip("."),
        )
    return None
