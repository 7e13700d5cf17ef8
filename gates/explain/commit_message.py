"""What the commit gate says: why it blocks, and the next command."""

import os
from collections.abc import Iterator, Sequence

from gates.decision.commit_gate import StagedVerdict
from gates.decision.stages import PUSH, blocks_at
from gates.decision.verdict import Verdict
from gates.explain import causes, staging, steps
from gates.explain.causes import UNKNOWN_KEY, Problem
from gates.explain.reader import Reader
from gates.explain.steps import Commands, Step
from gates.repo.git import GitError, Repo
from gates.system import events
from gates.system.errors import Undecided
from gates.system.invocation import keys_folder
from gates.system.text import some

_LEFT_OUT = Problem(
    "left out", "`git commit PATH` leaves out the staged records in .reviews/"
)


def _render(headline: str, why: Sequence[str], todo: Sequence[Step]) -> str:
    lines = [f"Commit blocked: {headline}.", "", *why, "", *steps.step_lines(todo)]
    return "\n".join(lines)


def _set_up(
    verdict: Verdict, problems: Sequence[Problem], reader: Reader
) -> Iterator[Step]:
    if not verdict.trust.adopted:
        yield steps.to_set_up()
    elif any(problem.cause == UNKNOWN_KEY for problem in problems):
        yield from steps.to_list_a_key(verdict.trust.signers, reader)
    elif not os.path.isdir(keys_folder()):
        yield steps.to_set_up("on this machine")


def _will_be_asked(staged: StagedVerdict) -> list[str]:
    """By the command that the message prints."""
    from gates.decision.outstanding import judge_its_branch
    from gates.decision.panel import missing_after_a_fix

    try:
        _, branch = judge_its_branch(staged.verdict, events.now(), staged.amend)
    except (Undecided, GitError):  # The review will say why. The refusal stands.
        branch = None
    return missing_after_a_fix([*filter(None, [branch]), staged.verdict], None)


def _ask_a_colleague(
    repo: Repo, commands: Commands, reader: Reader, is_the_only_way: bool
) -> Iterator[Step]:
    """One who is elsewhere cannot see the index, so the branch review comes first."""
    if repo.remote_names():
        lead = "Let" if is_the_only_way else "Or let"
        text = f"{lead} this clone push first, so a colleague can review the branch:"
        yield Step(text, [steps.LET_CI_DECIDE])
        is_the_only_way = False
    who = "have a colleague read the diff here, and sign with their key"
    yield from steps.to_ask_a_person(who, commands, reader, is_the_only_way)


def _review(
    repo: Repo, staged: StagedVerdict, commands: Commands, reader: Reader
) -> Iterator[Step]:
    verdict = staged.verdict
    agents = causes.agents_in_the_way(verdict, staged.due)
    people = [one.record.reviewer.name for one in verdict.requests if one.person]
    if verdict.requests:
        yield Step("Fix the findings and stage the fix.")
    if people:
        who = f"have {some(people)} read the fix and sign"
        yield from steps.to_ask_a_person(who, commands, reader, is_the_only_way=True)
        return
    if agents:
        also = [name for name in _will_be_asked(staged) if name not in agents]
        yield from steps.to_ask_agents(commands, reader, also)
    if not reader.agent and causes.needs_colleague(verdict.trust, staged.due):
        yield from _ask_a_colleague(repo, commands, reader, not agents)
    else:
        who = "read the diff and sign it"
        yield from steps.to_ask_a_person(who, commands, reader, not agents)
    if agents and verdict.requests and not reader.agent:
        yield steps.to_overrule(commands)


def _blocked(repo: Repo, staged: StagedVerdict, reader: Reader) -> str:
    verdict, due = staged.verdict, staged.due
    commands = Commands(" --amend" if staged.amend else "")
    why = [f"  {causes.trigger_line(result.trigger)}" for result in due]
    problems = [causes.why_ignored(file) for file in verdict.ignored]
    problems += causes.rejections(verdict.requests)
    real = staging.in_real_index(repo, verdict.change, staged.amend)
    if due and set(real.records) - set(verdict.change.records):
        problems.append(_LEFT_OUT)
        if real.files == verdict.change.files:
            text = "Commit without paths, or add .reviews to them:"
            step = Step(text, [f"git commit{commands.flags}"])
            why += causes.problem_lines(problems)
            return _render("the reviews are not in this commit", why, [step])
    for result in due:
        problems += causes.why_unmet(verdict, result)
    why += causes.problem_lines(problems)
    todo = []
    if strays := [file.path for file in verdict.strays]:
        text = "Only records may be added there. Take these out:"
        todo.append(Step(text, [staging.on_paths("git rm --cached -f", strays)]))
    if not (due or verdict.requests):
        return _render(".reviews/ holds something that is not a record", why, todo)
    if not verdict.requests and causes.is_outsider(repo, verdict.trust):
        todo.append(steps.to_leave_it_to_a_maintainer(reader))
        send_the_key, *_ = steps.to_list_a_key(verdict.trust.signers, reader)
        todo.append(send_the_key)
    else:
        todo = [*_set_up(verdict, problems, reader), *todo]
        todo += staging.before_a_review(repo, verdict.change, real)
        todo += [*_review(repo, staged, commands, reader), Step("Then commit again.")]
    return _render("this change needs a review", why, todo)


def commit_message(repo: Repo, staged: StagedVerdict, reader: Reader) -> str:
    """The block message, or notices, or nothing."""
    if not staged.passed:
        return _blocked(repo, staged, reader)
    notices = []
    for result in staged.verdict.unmet:
        at_push = blocks_at(PUSH, result.rule, staged.setting)
        notices.append(causes.notice(result, "pushed" if at_push else "merged"))
    return "\n".join(dict.fromkeys(notices))
