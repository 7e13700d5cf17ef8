"""Doctor's questions about the policy: does it load, and can anyone meet it?"""

from collections.abc import Iterator

from gates.clients.definitions import reviewer_errors
from gates.hooks.checks import Check, run_init
from gates.repo.git import Repo
from gates.repo.index import staged_tree
from gates.system import events
from gates.system.invocation import gates_command
from gates.system.text import count
from gates.trust.keys import my_keys
from gates.trust.lookup import Trust, has_policy, trust_between
from gates.trust.policy import DEFAULT_PANEL, POLICY_PATH, WEAKENED_TESTS
from gates.trust.signers import NAMESPACES, SIGNERS_PATH, has_address


def _policy(repo: Repo, trust: Trust) -> Check:
    rules = count(len(trust.policy.rules), "rule")
    people = count(len(trust.signers.people), "person", "people")
    if not has_policy(repo, "HEAD"):
        detail = f"{rules}, {people}; not committed yet"
        return Check("policy", "warn", detail, 'Run: git commit -m "Adopt gates"')
    if not trust.policy.rules:
        detail = "it has no rule, so no code needs a review"
        return Check("policy", "warn", detail, f"Add a [[rule]] to {POLICY_PATH}.")
    return Check("policy", "ok", f"{rules}, {people}")


def _weakened_tests(trust: Trust) -> Iterator[Check]:
    rules = trust.policy.rules
    if not rules or any(rule.when == WEAKENED_TESTS for rule in rules):
        return
    lines = [
        "[[rule]]",
        f'when = "{WEAKENED_TESTS}"',
        f'agents = ["{DEFAULT_PANEL[0]}"]',
    ]
    if all(rule.enforce == "merge" for rule in rules):
        lines.append('enforce = "merge"')
    detail = "no rule asks for a review when a test is deleted, skipped or loosened"
    fix = "\n    ".join([f"Add this to {POLICY_PATH}:", *lines])
    yield Check("policy", "warn", detail, fix)


def _clone_setting(repo: Repo) -> Iterator[Check]:
    setting = repo.config("gates.enforce") or "commit"
    if setting.lower() != "commit":
        detail = f"gates.enforce is {setting}, so commits in this clone are not blocked"
        fix = "To block them again, run: git config --unset gates.enforce"
        yield Check("policy", "warn", detail, fix)


def _refused_signers(trust: Trust) -> Iterator[Check]:
    for line in trust.signers.refused:
        fix = "Mend or remove that line. Until then its key does not count."
        yield Check("signers", "fail", line.described(), fix)


def _enough_people(trust: Trust) -> Iterator[Check]:
    listed = len(trust.signers.people)
    # The author counts only when nobody else is listed.
    able = listed - 1 if listed > 1 else listed
    for number, rule in enumerate(trust.policy.rules, 1):
        if rule.people > able:
            detail = (
                f"rule {number} asks for {count(rule.people, 'person', 'people')}, "
                f"and {able} can approve a listed author's change"
            )
            fix = (
                f"List more people with `{gates_command()} trust add FILE`, "
                f"or lower `people` in {POLICY_PATH}."
            )
            yield Check("people", "warn", detail, fix)


def unlisted_keys(repo: Repo, trust: Trust) -> list[str]:
    """Those of "person" and "agent" as which this machine's reviews would not count."""
    valid = [signer for signer in trust.signers.lines if signer.valid_at(events.now())]
    unlisted = []
    for kind in NAMESPACES:
        listed = {signer.key for signer in valid if signer.signs_as(kind)}
        if listed.isdisjoint(key.public for key in my_keys(repo, kind)):
            unlisted.append(kind)
    return unlisted


def _my_keys(repo: Repo, trust: Trust) -> Check:
    missing = unlisted_keys(repo, trust)
    if missing:
        detail = f"not listed, or expired: my {' and my '.join(missing)} key"
        fix = f"Send a maintainer the output of: {gates_command()} trust show"
        return Check("my keys", "warn", detail, fix)
    mine = {key.public for key in my_keys(repo, "person")}
    signer = next(signer for signer in trust.signers.lines if signer.key in mine)
    address = repo.config("user.email")
    if address and not has_address(trust.signers.person_of(signer), address):
        detail = (
            f"listed for {signer.addresses[0]}, "
            f"so gates cannot tell that commits by {address} are mine"
        )
        fix = f"Add ,{address} after the address on my lines in {SIGNERS_PATH}."
        return Check("my keys", "warn", detail, fix)
    return Check("my keys", "ok", "both are listed")


def _panel(repo: Repo, trust: Trust) -> Iterator[Check]:
    policy = trust.policy
    names = [name for name in policy.panel if name not in policy.reviewer_commands]
    errors = reviewer_errors(repo.top, names)
    if errors:
        fix = (
            f"Mend or restore each file. `{gates_command()} init` adds a shipped "
            "reviewer that git does not have."
        )
        yield Check("reviewers", "warn", "\n".join(errors), fix)
    elif names:
        yield Check("reviewers", "ok", f"{len(names)} defined, and read-only")


def checks(repo: Repo) -> Iterator[Check]:
    trust = trust_between(repo, "HEAD", staged_tree(repo))
    if not trust.adopted:
        yield Check("policy", "fail", f"there is no {POLICY_PATH}", run_init(repo))
        return
    yield _policy(repo, trust)
    yield from _weakened_tests(trust)
    yield from _clone_setting(repo)
    yield from _refused_signers(trust)
    yield from _enough_people(trust)
    yield _my_keys(repo, trust)
    yield from _panel(repo, trust)
