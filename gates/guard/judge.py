"""The guard's entry: one tool call's actions in; pass, ask or refuse out.

The bridge runs this on every tool call, so each part is loaded only when it is needed.
"""

from gates.guard.actions import Action, Run, Session
from gates.guard.answer import Question, Refusal
from gates.guard.inspection import Inspection
from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Sequence


def _inspect(actions: "Sequence[Action]", session: Session) -> Inspection:
    inspection = Inspection(session)
    for action in actions:
        if isinstance(action, Run):
            from gates.guard.command_rules import check_command_line

            check_command_line(action, inspection)
        else:
            from gates.guard.path_rules.file_actions import check_file_action

            check_file_action(action, session.cwd, inspection)
    return inspection


def _answer(inspection: Inspection) -> Refusal | Question | None:
    answer = None
    if inspection.breaches:
        from gates.guard.reasons import answer_to

        answer = answer_to(inspection.breaches, inspection.session)
    # A bypass is asked about first: the gates would refuse what the person may allow.
    if isinstance(answer, Refusal) or (answer and answer.rule == "bypass"):
        return answer
    if inspection.commits or inspection.pushes:
        from gates.guard.gated import gates_refusal

        if refusal := gates_refusal(inspection):
            return refusal
    if not answer and inspection.worktree_question:
        return Question("worktree", inspection.worktree_question)
    return answer


def judge(actions: "Sequence[Action]", session: Session) -> Refusal | Question | None:
    """Nothing is run or logged."""
    return _answer(_inspect(actions, session))


class Explained:
    def __init__(self, answer: str, rule: str = "", reason: str = "") -> None:
        self.answer = answer  # pass, commit, ask or refuse
        self.rule = rule
        self.reason = reason


def explain(command: str, session: Session) -> Explained:
    """The answer to `command`, for a person who wants to know without running it."""
    inspection = _inspect([Run(command)], session)
    answer = _answer(inspection)
    if isinstance(answer, Refusal):
        return Explained("refuse", answer.rule, answer.reason)
    if answer:
        return Explained("ask", answer.rule, answer.reason)
    if not inspection.commits:
        return Explained("pass")
    if all(commit.of_index for commit in inspection.commits):
        return Explained("commit", reason="Nothing blocks what is staged.")
    return Explained("commit", reason="The git hook decides when it runs.")
