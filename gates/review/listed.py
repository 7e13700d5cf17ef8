"""No reviewer is called for a review that cannot count."""

from collections.abc import Iterable

from gates.explain.causes import is_outsider
from gates.explain.reader import Reader
from gates.explain.steps import (
    Step,
    step_lines,
    to_leave_it_to_a_maintainer,
    to_list_a_key,
    to_set_up,
)
from gates.repo.git import Repo
from gates.review.subject import Subject
from gates.system import events
from gates.system.errors import Refused
from gates.trust import keys
from gates.trust.signers import SIGNERS_PATH


def _is_listed(key: keys.Key, subject: Subject) -> bool:
    now = events.now()
    return any(
        signer.key == key.public and signer.signs_as("agent") and signer.valid_at(now)
        for signer in subject.trust.signers.lines
    )


def _refusal(why: str, advice: Iterable[Step]) -> Refused:
    return Refused("\n".join([f"No reviewer was called: {why}.", *step_lines(advice)]))


def _not_listed(repo: Repo, subject: Subject, reader: Reader) -> Refused:
    why = f"{SIGNERS_PATH} has no valid agent key of this machine, so none would count"
    if is_outsider(repo, subject.trust):
        return _refusal(why, [to_leave_it_to_a_maintainer(reader)])
    return _refusal(why, to_list_a_key(subject.trust.signers, reader))


def require_listed_agent_key(repo: Repo, subject: Subject, reader: Reader) -> None:
    if not subject.trust.adopted:
        raise _refusal("no review would count", [to_set_up()])
    try:
        mine = list(keys.my_keys(repo, "agent"))
    except (OSError, Refused):
        return  # Signing will say what is wrong with it.
    if not mine and reader.spawns_reviewers and not is_outsider(repo, subject.trust):
        return  # Its sandbox may hide the key, and the bridge still signs.
    if not any(_is_listed(key, subject) for key in mine):
        raise _not_listed(repo, subject, reader)
