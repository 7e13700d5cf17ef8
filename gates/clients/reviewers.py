"""Who the reviewers are: each one's definition, with the policy's settings."""

from collections.abc import Sequence

from gates.clients.claude.agents.files import AgentFile, as_text, in_tree, named
from gates.clients.claude.agents.rules import reviewer_errors
from gates.repo.git import Repo
from gates.review.spec import DEFAULT_TURNS, ReviewerSpec
from gates.system.errors import Undecided
from gates.trust.policy import Policy

_NO_DEFINITION = (
    "Definitions come from the base: commit a sound one, with a person's approval, "
    "or have a person review."
)


def _spec(name: str, files: Sequence[AgentFile], policy: Policy) -> ReviewerSpec:
    chosen = policy.reviewer(name)
    errors = [] if chosen.command else reviewer_errors(name, files)
    if errors:
        raise Undecided("\n".join([f"{name} cannot review.", *errors, _NO_DEFINITION]))
    spec = ReviewerSpec(
        name,
        model=chosen.model or None,
        model_from_policy=bool(chosen.model),
        command=tuple(chosen.command),
        client=chosen.client,
    )
    file = next(iter(named(files, name)), None)
    if not file or not file.definition:
        return spec
    agent = file.definition
    return spec._replace(
        role=agent.prompt,
        definition=as_text(file.data),
        model=spec.model if chosen.model or chosen.command else agent.model,
        effort=agent.effort if isinstance(agent.effort, str) else None,
        turns=agent.max_turns or DEFAULT_TURNS,
    )


def specs(
    repo: Repo,
    base_tree: str | None,
    own_tree: str,
    policy: Policy,
    names: Sequence[str],
) -> dict[str, ReviewerSpec]:
    """As the base defines them. `base_tree` is None if the base has no policy.

    The change's own definition counts only then, or for a reviewer that the base lacks.
    Neither lets a change pick its judge: adoption needs no review, and adding a
    reviewer needs a person.
    """
    base = in_tree(repo, base_tree) if base_tree else []
    found = {}
    for name in names:
        files = base if named(base, name) else in_tree(repo, own_tree)
        found[name] = _spec(name, files, policy)
    return found
