"""What the commit gate says: why it blocks, and the next command."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gates.change.change import Change, staged_change
from gates.decision.evidence import STRAY, Problem, Review
from gates.decision.matching import Matcher
from gates.decision.rules import triggering
from gates.decision.standing import Standing, blocks_at
from gates.explain import causes
from gates.explain.causes import Step
from gates.explain.reader import Reader
from gates.repo.git import Repo
from gates.repo.index import Unmerged, unstaged_paths
from gates.system.invocation import gates_command, keys_folder
from gates.system.text import quote, some

if TYPE_CHECKING:
    from gates.decision.commit_gate import Checked


def _on_paths(command: str, paths: Sequence[str]) -> str:
    """From the top, and taken literally, so that it works in any folder and with any name."""
    at_top = not os.environ.get("GIT_PREFIX") and os.path.lexists(".git")
    simple = at_top and not any(mark in path for path in paths for mark in "*?[\\:")
    return f"{command} -- " + " ".join(
        quote(path if simple else f":(top,literal){path}") for path in paths
    )


def stage_command(paths: Sequence[str]) -> str:
    return _on_paths("git add", paths)


def _real_index(repo: Repo, change: Change, amend: bool) -> Change:
    """Under `git commit -a`, `-p` or `PATH` the hook sees a temporary index, and a reviewer the real one."""
    if not repo.index.endswith(".lock"):
        return change
    try:
        return staged_change(repo, amend, os.path.join(repo.git_dir, "index"))
    except Unmerged:
        return change._replace(files=(), records=())


def _stage_the_same(paths: Sequence[str]) -> str:
    """The command that stages what this `git commit` took from the work tree."""
    from gates.repo.argv import is_on
    from gates.repo.caller import calling_git

    commit = calling_git("commit")
    if commit and (is_on(commit, "patch") or is_on(commit, "interactive")):
        return _on_paths("git add --patch", paths)
    return (
        "git add --update" if commit and is_on(commit, "all") else stage_command(paths)
    )


def _before_review(repo: Repo, change: Change, real: Change) -> Iterator[Step]:
    # The framework has put the user's own unstaged edits aside, so any that are left are a hook's.
    if (
        "PRE_COMMIT" in repo.env
        and "GIT_INDEX_FILE" in repo.env
        and (fixed := unstaged_paths(repo))
    ):
        why = f"An earlier hook changed {some(fixed)}. Stage those first, or the review will go stale:"
        yield why, [stage_command(fixed)]
    if unstaged := [file.path for file in sorted(set(change.files) - set(real.files))]:
        yield (
            "A review covers what is staged, so stage it first:",
            [_stage_the_same(unstaged)],
        )
    if extra := sorted(
        {file.path for file in real.files} - {file.path for file in change.files}
    ):
        yield (
            f"A review covers all that is staged, so commit or unstage {some(extra)} first.",
            [],
        )


def _set_up(
    checked: "Checked", problems: Sequence[Problem], reader: Reader
) -> Iterator[Step]:
    if not checked.trust.adopted:
        yield (
            "gates is not set up in this repository yet. Start with:",
            [f"{gates_command()} init"],
        )
    elif any(problem.cause == "unknown key" for problem in problems):
        yield from causes.for_unknown_key(checked.trust.signers, reader)
    elif not os.path.isdir(keys_folder()):
        yield (
            "gates is not set up on this machine yet. Start with:",
            [f"{gates_command()} init"],
        )


def _for_an_agent(agents: Sequence[str], flags: str) -> Iterator[Step]:
    """`agents` is empty when only a person will do."""
    gates = gates_command()
    if agents:
        yield (
            f"Run this, then spawn {', '.join(agents)} in one message:",
            [f"{gates} prepare{flags}"],
        )
        yield (
            "If you cannot spawn agents, run this in its place:",
            [f"{gates} review{flags}"],
        )
    lead = (
        "Or a person approves it,"
        if agents
        else "Only a person can approve this. Stop, and ask them to run this"
    )
    yield f"{lead} in their own terminal:", [f"{gates} review-record{flags}"]


def _for_a_person(
    agents: Sequence[str], flags: str, colleague: bool, overrulable: bool
) -> Iterator[Step]:
    gates = gates_command()
    if agents:
        yield (
            f"Have the agents review it (in Claude Code, run `{gates} prepare{flags}`):",
            [f"{gates} review{flags}"],
        )
    who = (
        "have a colleague read the diff here, and sign with their key"
        if colleague
        else "read the diff and sign it"
    )
    yield (
        f"Or {who}:" if agents else f"{who.capitalize()}:",
        [f"{gates} review-record{flags}"],
    )
    if overrulable:
        yield (
            "Or overrule the agents:",
            [f'{gates} review-record{flags} --approve --summary "YOUR REASON"'],
        )
    if colleague:
        yield (
            "Or let this clone push first, so a colleague can review the branch:",
            ["git config gates.enforce merge"],
        )


def _review(
    checked: "Checked",
    due: Sequence[Standing],
    rejected: bool,
    flags: str,
    reader: Reader,
) -> Iterator[Step]:
    agents_will_do = not any(found.missing_people for found in due)
    to_ask = [
        found.rule.agents if rejected else found.missing_agents for found in due
    ]  # A fix makes all stale.
    agents = list(
        dict.fromkeys(name for names in to_ask for name in names if agents_will_do)
    )
    if rejected:
        yield "Fix the findings and stage the fix.", []
    if reader.agent:
        yield from _for_an_agent(agents, flags)
    else:
        colleague = causes.needs_colleague(checked.trust.signers, due)
        overrulable = any(
            review.who in agents and not review.record.approved
            for review in checked.case.reviews
        )
        yield from _for_a_person(agents, flags, colleague, rejected and overrulable)
    yield "Then commit again.", []


def _render(headline: str, why: Sequence[str], steps: Sequence[Step]) -> str:
    return "\n".join(
        [f"Commit blocked: {headline}.", "", *why, "", *causes.step_lines(steps)]
    )


def _blocked(repo: Repo, checked: "Checked", reader: Reader) -> str:
    matcher, due, objections, amend = (
        Matcher(repo),
        checked.due,
        checked.objections,
        checked.amend,
    )
    change, ignored, flags = (
        checked.case.change,
        checked.evidence.ignored,
        " --amend" * amend,
    )
    why = [
        f"  It changes {causes.what_triggers(found.rule, triggering(found.rule, checked.files))}."
        for found in due
    ]
    problems = [problem for _, problem in ignored] + [
        causes.rejection(review.record) for review in objections
    ]
    real = _real_index(repo, change, amend)
    if due and set(real.records) - set(change.records):
        problems.append(
            Problem(
                "left out",
                "`git commit PATH` leaves out the staged records in .reviews/",
            )
        )
        if real.files == change.files:
            step = (
                "Commit without paths, or add .reviews to them:",
                [f"git commit{flags}"],
            )
            return _render(
                "the reviews are not in this commit",
                why + causes.problem_lines(problems),
                [step],
            )
    problems += [
        problem
        for found in due
        for problem in causes.explain(matcher, checked.case, found)
    ]
    why += causes.problem_lines(problems)
    steps: list[Step] = []
    if strays := [path for path, problem in ignored if problem.cause == STRAY]:
        steps.append(
            (
                "Only records may be added there. Take these out:",
                [_on_paths("git rm --cached -f", strays)],
            )
        )
    if not (due or objections):
        return _render(".reviews/ holds something that is not a record", why, steps)
    steps = [
        *_set_up(checked, problems, reader),
        *steps,
        *_before_review(repo, change, real),
    ]
    steps += _review(
        checked,
        due,
        any(problem.cause == "rejected" for problem in problems),
        flags,
        reader,
    )
    return _render("this change needs a review", why, steps)


def _notices(
    waiting: Sequence[Standing], requests: Sequence[Review], clone_setting: str
) -> str:
    when = [
        "it is pushed"
        if blocks_at("push", found.rule, clone_setting)
        else "it is merged"
        for found in waiting
    ]
    return "\n".join(causes.notices(zip(when, waiting, strict=True), requests))


def commit_message(repo: Repo, checked: "Checked", reader: Reader) -> str:
    """The block message, or notices, or nothing."""
    if not checked.passed:
        return _blocked(repo, checked, reader)
    unmet = [found for found in checked.standings if not found.met]
    return _notices(unmet, checked.requests, checked.setting)
