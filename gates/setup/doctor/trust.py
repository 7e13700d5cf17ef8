"""Doctor's questions about the policy: does it load, and can anyone meet it?"""

from collections.abc import Iterator

from gates.clients.claude.agents.files import in_work_tree
from gates.clients.claude.agents.rules import reviewer_errors
from gates.hooks.checks import Check, run_init
from gates.repo.git import Repo
from gates.repo.index import staged_tree
from gates.system import events
from gates.system.invocation import gates_command
from gates.system.text import count
from gates.trust.keys import my_keys
from gates.trust.lookup import Trust, has_policy, trust_between
from gates.trust.policy import POLICY_PATH
from gates.trust.signers import NAMESPACES, SIGNERS_PATH, has_address


def _enough_people(trust: Trust) -> Iterator[Check]:
    listed = len(trust.signers.people)
    able = listed - (listed > 1)  # The author counts only when nobody else is listed.
    for number, rule in enumerate(trust.policy.rules, 1):
        if rule.people > able:
            detail = f"rule {number} asks for {count(rule.people, 'person', 'people')}, and {able} can approve"
            fix = f"List more people with `{gates_command()} trust add FILE`, or lower `people` in {POLICY_PATH}."
            yield Check("people", "warn", f"{detail} a listed author's change", fix)


def unlisted_keys(repo: Repo, trust: Trust) -> list[str]:
    """The kinds of key, of "person" and "agent", with which a review from this machine would not count."""
    valid = [signer for signer in trust.signers.lines if signer.valid_at(events.now())]
    return [
        kind
        for kind in NAMESPACES
        if not {key.public for key in my_keys(repo, kind)}
        & {signer.key for signer in valid if signer.signs_as(kind)}
    ]


def _my_keys(repo: Repo, trust: Trust) -> Check:
    if missing := unlisted_keys(repo, trust):
        send = f"Send a maintainer the output of: {gates_command()} trust show"
        return Check(
            "my keys",
            "warn",
            f"not listed, or expired: my {' and my '.join(missing)} key",
            send,
        )
    mine, address = (
        {key.public for key in my_keys(repo, "person")},
        repo.config("user.email"),
    )
    signer = next(signer for signer in trust.signers.lines if signer.key in mine)
    if address and not has_address(trust.signers.person_of(signer), address):
        detail = f"listed for {signer.addresses[0]}, so gates cannot tell that commits by {address} are mine"
        return Check(
            "my keys",
            "warn",
            detail,
            f"Add ,{address} after the address on my lines in {SIGNERS_PATH}.",
        )
    return Check("my keys", "ok", "both are listed")


def _panel(repo: Repo, trust: Trust) -> Iterator[Check]:
    names = [
        name
        for name in trust.policy.panel
        if name not in trust.policy.reviewer_commands
    ]
    files = in_work_tree(repo.top)
    errors = [error for name in names for error in reviewer_errors(name, files)]
    fix = f"Mend or restore each file. `{gates_command()} init` adds a shipped reviewer that git does not have."
    if errors:
        yield Check("reviewers", "warn", "\n".join(errors), fix)
    elif names:
        yield Check("reviewers", "ok", f"{len(names)} defined, and read-only")


def checks(repo: Repo) -> Iterator[Check]:
    trust = trust_between(repo, "HEAD", staged_tree(repo))
    if not trust.adopted:
        yield Check("policy", "fail", f"there is no {POLICY_PATH}", run_init(repo))
        return
    summary = f"{count(len(trust.policy.rules), 'rule')}, {count(len(trust.signers.people), 'person', 'people')}"
    if not has_policy(repo, "HEAD"):
        yield Check(
            "policy",
            "warn",
            f"{summary}; not committed yet",
            'Run: git commit -m "Adopt gates"',
        )
    elif not trust.policy.rules:
        yield Check(
            "policy",
            "warn",
            "it has no rule, so no code needs a review",
            f"Add a [[rule]] to {POLICY_PATH}.",
        )
    else:
        yield Check("policy", "ok", summary)
    if (repo.config("gates.enforce") or "commit").lower() != "commit":
        detail = f"gates.enforce is {repo.config('gates.enforce')}, so commits in this clone are not blocked"
        yield Check(
            "policy",
            "warn",
            detail,
            "To block them again, run: git config --unset gates.enforce",
        )
    yield from _enough_people(trust)
    yield _my_keys(repo, trust)
    yield from _panel(repo, trust)
