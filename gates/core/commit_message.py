"""What the commit gate says: why it blocks, and the next command."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gates.core import causes
from gates.core.change import Change, staged_change
from gates.core.decision import Standing, blocks_at
from gates.core.evidence import STRAY, Problem, Review
from gates.core.invocation import coding_agent, gates_command
from gates.core.matching import Matcher
from gates.core.needs import triggering
from gates.core.text import quote, some
from gates.repo.git import Repo
from gates.repo.index import unstaged_paths

if TYPE_CHECKING:
    from gates.core.commit_gate import Checked

_PATHS_SPELLED_OUT = 20

# What to do, and the commands that do it.
_Step = tuple[str, Sequence[str]]


def _on_paths(command: str, paths: Sequence[str]) -> str:
    """From the top, and taken literally, so that it works in any folder and with any name."""
    at_top = not os.environ.get("GIT_PREFIX") and os.path.lexists(".git")
    simple = at_top and not any(mark in path for path in paths for mark in "*?[\\:")
    return f"{command} -- " + " ".join(quote(path if simple else f":(top,literal){path}") for path in paths)


def stage_command(paths: Sequence[str]) -> str:
    return _on_paths("git add", paths) if len(paths) <= _PATHS_SPELLED_OUT else "git add --update"


def _real_index(repo: Repo, amend: bool) -> Change | None:
    """Under `git commit -a` or `git commit PATH` the hook sees a temporary index, and a reviewer the real one."""
    return staged_change(repo, amend, os.path.join(repo.git_dir, "index")) if repo.index.endswith(".lock") else None


def _before_review(repo: Repo, change: Change, real: Change | None) -> Iterator[_Step]:
    # The framework has put the user's own unstaged edits aside, so any that are left are a hook's.
    if "PRE_COMMIT" in repo.env and "GIT_INDEX_FILE" in repo.env and (fixed := unstaged_paths(repo)):
        yield (
            f"An earlier hook changed {some(fixed)}. Stage those first, or the review will go stale:",
            [stage_command(fixed)],
        )
    if real and real.files != change.files:
        made = {file.path for file in change.files}
        unstaged = [file.path for file in sorted(set(change.files) - set(real.files))]
        extra = [file.path for file in real.files if file.path not in made]
        commands = [stage_command(unstaged)] * bool(unstaged) + [_on_paths("git restore --staged", extra)] * bool(extra)
        yield "A review covers what is staged, so first stage just what you mean to commit:", commands


def _for_an_agent(agents: Sequence[str], flags: str) -> Iterator[_Step]:
    """`agents` is empty when only a person will do."""
    gates = gates_command()
    if agents:
        yield f"Run this, then spawn {', '.join(agents)} in one message:", [f"{gates} prepare{flags}"]
        yield "If you cannot spawn agents, run this in its place:", [f"{gates} review{flags}"]
    lead = "Or a person approves it," if agents else "Only a person can approve this. Stop, and ask them to run this"
    yield f"{lead} in their own terminal:", [f"{gates} review-record{flags}"]


def _for_a_person(agents: Sequence[str], flags: str, colleague: bool, overrulable: bool) -> Iterator[_Step]:
    gates = gates_command()
    if agents:
        yield f"Have the agents review it (in Claude Code, run `{gates} prepare{flags}`):", [f"{gates} review{flags}"]
    who = "have a colleague read the diff here, and sign with their key" if colleague else "read the diff and sign it"
    yield f"Or {who}:" if agents else f"{who.capitalize()}:", [f"{gates} review-record{flags}"]
    if overrulable:
        yield "Or overrule the agents:", [f'{gates} review-record{flags} --approve --summary "YOUR REASON"']
    if colleague:
        yield "Or let this clone push first, so a colleague can review the branch:", ["git config gates.enforce merge"]


def _review(checked: "Checked", due: Sequence[Standing], rejected: bool, flags: str) -> Iterator[_Step]:
    agents_will_do = not any(found.missing_people for found in due)
    agents = list(dict.fromkeys(name for found in due for name in found.missing_agents if agents_will_do))
    if rejected:
        yield "Fix the findings and stage the fix.", []
    if coding_agent():
        yield from _for_an_agent(agents, flags)
    else:
        colleague = causes.needs_colleague(checked.trust.signers, due)
        overrulable = any(review.who in agents and not review.record.approved for review in checked.case.reviews)
        yield from _for_a_person(agents, flags, colleague, rejected and overrulable)
    yield "Then commit again.", []


def _render(headline: str, why: Sequence[str], steps: Sequence[_Step]) -> str:
    lines = [headline, "", *why, ""]
    for text, commands in steps:
        lines += [text, *(f"    {command}" for command in commands)]
    return "\n".join(lines)


def blocked(
    repo: Repo, matcher: Matcher, checked: "Checked", due: Sequence[Standing], objections: Sequence[Review], amend: bool
) -> str:
    change, ignored = checked.case.change, checked.evidence.ignored
    why = [f"  It changes {causes.what_triggers(found.rule, triggering(found.rule, checked.files))}." for found in due]
    real = _real_index(repo, amend)
    left_out = real is not None and bool(set(real.records) - set(change.records))
    if real and left_out and due and real.files == change.files:
        why += causes.problem_lines(
            [Problem("left out", "`git commit PATH` leaves out the staged records in .reviews/")]
        )
        step = "Commit without paths, or add .reviews to them:", [f"git commit{' --amend' * amend}"]
        return _render("Commit blocked: the reviews are not in this commit.", why, [step])

    problems = [problem for _, problem in ignored] + [causes.rejection(review.record) for review in objections]
    problems += [problem for found in due for problem in causes.explain(matcher, checked.case, found)]
    if left_out:
        problems.append(Problem("left out", "`git commit PATH` leaves out the staged records, which cover other files"))
    steps: list[_Step] = []
    if not checked.trust.adopted and due:
        steps.append(("gates is not set up in this repository yet. Start with:", [f"{gates_command()} init"]))
    if strays := [path for path, problem in ignored if problem.cause == STRAY]:
        steps.append(
            (
                "Only records may be added there. Take these out of the commit:",
                [_on_paths("git rm --cached -f", strays)],
            )
        )
    if checked.trust.adopted and any(problem.cause == "unknown key" for problem in problems):
        steps.append(
            (
                "A key counts once a listed person has committed its lines, which this prints:",
                [f"{gates_command()} trust show"],
            )
        )
    if due or objections:
        steps += _before_review(repo, change, real)
        steps += _review(checked, due, any(problem.cause == "rejected" for problem in problems), " --amend" * amend)
    headline = "this change needs a review" if due or objections else ".reviews/ holds something that is not a record"
    return _render(f"Commit blocked: {headline}.", why + causes.problem_lines(problems), steps)


def notices(waiting: Sequence[Standing], requests: Sequence[Review], clone_setting: str) -> str:
    when = ["it is pushed" if blocks_at("push", found.rule, clone_setting) else "it is merged" for found in waiting]
    return "\n".join(causes.notices(zip(when, waiting, strict=True), requests))
