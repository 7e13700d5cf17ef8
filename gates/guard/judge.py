"""The guard's entry: one tool call's actions in; pass, ask or refuse out."""

import os

from gates.guard.actions import Action, Delete, Edit, Move, Run, Session, Write
from gates.guard.answer import Question, Refusal
from gates.guard.case import Case
from gates.shell.unknown import UNKNOWN

_BYPASS_QUESTION = (
    "This command uses GATES_BYPASS to skip the gates. "
    "Allow it only if that is your own decision."
)


def _absolute(path: str, cwd: str) -> str:
    joined = os.path.join(cwd, os.path.expanduser(path.replace(UNKNOWN, "")))
    return os.path.normpath(joined).replace(os.sep, "/")


def _run(action: Run, case: Case) -> None:
    from gates.shell.tree import MAX_DEPTH, TooMuch
    from gates.shell.walk import Shell

    case.text = action.command
    text = action.command.encode(errors="replace").decode().replace(UNKNOWN, "")
    try:
        Shell(_absolute(action.folder, case.cwd), case).script(text)
    except TooMuch as limit:
        case.refuse("too-big", str(limit))
    except RecursionError:
        case.refuse("too-big", f"{MAX_DEPTH} levels of nesting")


def _edited(path: str, edit: Edit) -> str:
    from gates.guard.rules.changes import text_of

    text = (text_of(path) or "").replace("\r\n", "\n")
    for each in edit.replacements:
        old, new = each.old.replace("\r\n", "\n"), each.new.replace("\r\n", "\n")
        if old not in text:
            text = text or new
        else:
            text = text.replace(old, new, -1 if old and each.everywhere else 1)
    return text


def _change(action: Write | Edit | Move | Delete, case: Case) -> None:
    from gates.guard.rules import changes

    path = _absolute(action.path, case.cwd)
    if isinstance(action, Write):
        changes.judge(case, changes.REPLACE, path, lambda: action.text or UNKNOWN)
    elif isinstance(action, Edit):
        changes.judge(case, changes.REPLACE, path, lambda: _edited(path, action))
    elif isinstance(action, Move):
        changes.judge(case, changes.MOVE, path)
        changes.judge(case, changes.REPLACE, _absolute(action.target, case.cwd))
    else:
        changes.judge(case, changes.DELETE, path)


def _inspect(actions: list[Action], session: Session) -> Case:
    case = Case(os.path.abspath(session.cwd), "")
    for action in actions:
        if isinstance(action, Run):
            _run(action, case)
        else:
            _change(action, case)
    return case


def _answer(case: Case, session: Session) -> Refusal | Question | None:
    if case.uses_bypass and session.nobody_to_ask:
        case.refuse("bypass", "this")
    if refusal := case.refusal():
        return refusal
    if case.uses_bypass:
        return Question("bypass", _BYPASS_QUESTION)
    if case.commits:
        from gates.guard.commits import check_commits

        if refusal := check_commits(case.commits):
            return refusal
    return Question("worktree", case.question) if case.question else None


def judge(actions: list[Action], session: Session) -> Refusal | Question | None:
    """Nothing is run or logged."""
    return _answer(_inspect(actions, session), session)


class Explained:
    def __init__(self, answer: str, rule: str = "", reason: str = "") -> None:
        self.answer = answer  # pass, commit, ask or refuse
        self.rule = rule
        self.reason = reason


def explain(command: str, session: Session) -> Explained:
    """The answer to `command`, for a person who wants to know without running it."""
    case = _inspect([Run(command)], session)
    answer = _answer(case, session)
    if isinstance(answer, Refusal):
        return Explained("refuse", answer.rule, answer.reason)
    if answer:
        return Explained("ask", answer.rule, answer.reason)
    if not case.commits:
        return Explained("pass")
    if all(commit.of_index for commit in case.commits):
        return Explained("commit", reason="Nothing blocks what is staged.")
    return Explained("commit", reason="The git hook decides when it runs.")
