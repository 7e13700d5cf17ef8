"""What a new session is told."""

from collections.abc import Iterator

from gates.clients.claude.checks import claude_settings
from gates.clients.claude.roles_note import next_task_note
from gates.hooks.checks import git_hooks, hook_config
from gates.repo.git import GitError, Repo
from gates.system.errors import Refused
from gates.system.invocation import gates_command
from gates.system.text import count, plain, some
from gates.trust.lookup import trust_at
from gates.trust.policy import TESTS_AND_CODE, Policy, Rule


def _rule(rule: Rule) -> str:
    what = (
        "a change to both tests and code"
        if rule.when == TESTS_AND_CODE
        else "any change"
    )
    where = f" in {some(rule.paths)}" if rule.paths else ""
    who = [
        *rule.agents,
        *([count(rule.people, "person", "people")] if rule.people else []),
    ]
    return f"- Before {rule.enforce}, {what}{where} needs a signed review by {some(who, 8)}."


def _how(policy: Policy) -> Iterator[str]:
    gates = gates_command()
    yield "This repository uses gates."
    yield from map(_rule, policy.rules[:8])
    if policy.panel:
        yield (
            f"For the agents' review: stage the change, run `{gates} prepare`, spawn the reviewers that it names in "
            "one message, wait for them, and commit. gates writes their prompts and signs their verdicts. An edit "
            "after that needs a new review."
        )
    yield "Never skip the hooks, write under .reviews/ or sign a review. If a person must decide, stop and ask."


def note(top: str) -> tuple[str, str]:
    """The note for the agent, and the faults that the user is shown as well."""
    lines: list[str] = []
    faults: list[str] = []
    try:
        with Repo(top) as repo:
            checks = [*hook_config(repo), *git_hooks(repo)]
            checks += claude_settings(repo)[0]
            faults += [
                f"{check.name}: {check.detail.removesuffix('.')}"
                for check in checks
                if check.status == "fail"
            ]
            lines += _how(trust_at(repo, "HEAD").policy)
    except (Refused, GitError) as error:
        faults.append(str(error).partition("\n")[0].removesuffix("."))
    lines += filter(None, [next_task_note(top)])
    advice = f"For the fixes, a person runs: {gates_command()} doctor"
    return (
        "\n".join(lines),
        f"gates is not fully wired. {plain('; '.join(faults))}. {advice}"
        if faults
        else "",
    )
