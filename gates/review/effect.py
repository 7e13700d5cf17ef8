"""Telling a reviewer what their new record does: whether it counts, and what comes next."""

from gates.decision.commit_gate import check_staged
from gates.decision.evidence import weigh
from gates.decision.range_gate import verify_range
from gates.decision.standing import Case, role
from gates.explain import causes
from gates.explain.reader import Reader
from gates.repo.git import Repo
from gates.repo.remotes import current_branch, my_remote
from gates.repo.trees import known_commit, read_commit
from gates.review.missing import panel_for
from gates.review.subject import Subject
from gates.system import events
from gates.system.invocation import gates_command
from gates.system.text import plain, quote
from gates.trust.policy import Rule
from gates.trust.record import Record


def _push_command(repo: Repo) -> str | None:
    remote, branch = my_remote(repo), current_branch(repo)
    if remote and branch:
        tracked = (repo.config(f"branch.{branch}.merge") or "").removeprefix(
            "refs/heads/"
        )
        if tracked == branch:
            return "git push"
        # What it tracks is the branch under review if that is where the record was added, and else its base.
        theirs, reviewed = (
            read_commit(repo, f"refs/remotes/{remote}/{tracked}"),
            known_commit(repo, "HEAD^"),
        )
        under_another_name = theirs == reviewed
        refspec = f"HEAD:{tracked}" if under_another_name else branch
        return f"git push {'' if under_another_name else '-u '}{quote(remote)} {quote(refspec)}"
    if remote:  # Checked out as `origin/topic`, with no branch of its own.
        refs = repo.text(
            "for-each-ref",
            "--points-at=HEAD^",
            "--format=%(refname:lstrip=3)",
            f"refs/remotes/{remote}/",
        )
        if names := [name for name in refs.split() if name != "HEAD"]:
            return f"git push {quote(remote)} {quote(f'HEAD:{names[0]}')}"
    return None


def _not_counted(record: Record, unmet: list[tuple[Case, Rule]]) -> list[str]:
    if not record.approved:
        return []
    for case, rule in unmet:
        mine = [
            review
            for review in case.reviews + case.spanning
            if review.record.path == record.path
        ]
        if mine and role(mine[-1], rule, case) == "author":
            # Nobody is the author of a staged change yet: this may be a colleague at the author's checkout.
            where = (
                "for your own commits"
                if record.branch
                else "if you commit this change yourself"
            )
            return [
                f"This record will not count {where}: {causes.when_authors_count(rule)}."
            ]
    return []


def _signature_problem(
    repo: Repo, subject: Subject, record: Record, reader: Reader
) -> list[str]:
    if not subject.trust.adopted:
        return [
            f"This record will not count: gates is not set up here, so nobody is trusted. Run: {gates_command()} init"
        ]
    if (
        record.reviewer.kind == "agent"
        and record.reviewer.name not in subject.trust.policy.panel
    ):
        return [
            f"This record will not count: no rule of the policy names {plain(record.reviewer.name)}."
        ]
    found = (
        repo.read(f"HEAD:{record.path}")
        if record.branch
        else repo.read(repo.text("rev-parse", f":{record.path}"))
    )
    evidence = weigh(
        [(record.path, found.data)] if found else [],
        subject.trust.signers,
        events.now(),
    )
    for _, problem in evidence.ignored:
        advice = (
            causes.for_unknown_key(subject.trust.signers, reader)
            if problem.cause == "unknown key"
            else ()
        )
        return [
            f"This record will not count: {plain(problem.detail)}.",
            *causes.step_lines(advice),
        ]
    return []


def describe(repo: Repo, subject: Subject, record: Record, reader: Reader) -> list[str]:
    verdict = "approval" if record.approved else "request for changes"
    done = "committed" if record.branch else "staged"
    lines = [
        f"Signed and {done} the {verdict} by {plain(record.reviewer.name)}: {record.path}"
    ]
    if problem := _signature_problem(repo, subject, record, reader):
        return lines + problem
    if record.branch:
        gaps = verify_range(repo, subject.base, known_commit(repo, "HEAD").id).gaps
        unmet = [(one.case, gap.standing) for gap in gaps for one in gap.commits]
        ready = f"Send it with:\n    {push}" if (push := _push_command(repo)) else ""
    else:
        checked = check_staged(repo, subject.amend)
        if checked.case.change.files != record.files:
            return [
                *lines,
                "The staged change has moved on since, so this record is already stale. Review it again.",
            ]
        unmet = [(checked.case, found) for found in checked.standings if not found.met]
        ready = (
            f"Next:\n    git commit{subject.flags}"
            if checked.passed and record.approved
            else ""
        )
        if record.task and (
            waiting := panel_for(repo, subject, dict(record.task)).missing
        ):
            ready = f"The task still needs the approval of {', '.join(waiting)}."
    warning = _not_counted(record, [(case, found.rule) for case, found in unmet])
    lines += warning
    if record.approved and not warning:
        lines += dict.fromkeys(
            f"Still needed: {causes.who_is_missing(found)}." for _, found in unmet
        )
    return lines + [ready] * bool(ready)
