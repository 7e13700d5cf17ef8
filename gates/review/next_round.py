"""What the agents would be asked about next, and whether they can be."""

from gates.decision.evidence import records_in
from gates.explain.reader import Reader
from gates.repo.git import Repo
from gates.review import obstacles
from gates.review.missing import Panel
from gates.review.rounds import Rounds, version_of
from gates.review.same_change import rounds_for
from gates.review.subject import Subject
from gates.review.verdicts import Verdicts, outstanding


def subject_for_agents(
    repo: Repo, resolved: Subject, verdicts: Verdicts, for_task: bool
) -> Subject:
    """All that is outstanding. But a task's review signs only what it was asked to."""
    if for_task or rounds_for(repo, resolved).request.task:
        return resolved
    return outstanding(repo, resolved, verdicts, for_agents=True)


def obstacle_to(
    repo: Repo,
    subject: Subject,
    rounds: Rounds,
    panel: Panel,
    reader: Reader,
    retry: bool = False,
) -> str | None:
    """Why the missing agents cannot be asked, and what to do.

    With `retry`, a person has chosen to ask silent ones again.
    """
    version = version_of(repo, subject.change)
    if stop := obstacles.out_of_rounds(rounds, version):
        return stop
    rejecting = {answer.reviewer for answer in rounds.rejections_of(version)}
    # Rounds do not travel with a clone, but records do.
    for record in filter(None, records_in(repo, subject.change).values()):
        if not record.approved and (record.base_tree, record.tree) == version:
            rejecting.add(record.reviewer.name)
    if stuck := [name for name in panel.missing if name in rejecting]:
        return obstacles.fix_it(rounds, stuck, reader.review_command)
    if retry:
        return None
    for name in panel.missing:
        if stop := obstacles.never_answered(repo, rounds, name):
            return stop
    return None
