"""Who the reviewers are, and which client runs each one headless."""

import shutil
from collections.abc import Sequence

from gates.clients import registry
from gates.clients.calling import calling_client
from gates.clients.claude.agents.files import AgentFile, as_text, in_tree, named
from gates.clients.claude.agents.rules import reviewer_errors
from gates.clients.registry import CLIENTS, DEFAULT, NAMES
from gates.repo.git import Repo
from gates.review.asking import Ask, Failure, NoReply, Question, Reply
from gates.review.spec import DEFAULT_TURNS, ReviewerSpec
from gates.system.errors import Undecided
from gates.system.text import nearest, plain
from gates.trust.policy import POLICY_PATH, Policy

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


def _is_installed(name: str) -> bool:
    return any(map(shutil.which, CLIENTS[name].protected.programs))


def _chosen_by_policy(name: str) -> str:
    if name not in CLIENTS:
        hint = nearest(name, NAMES) or f" Known: {', '.join(NAMES)}."
        raise Undecided(f'{POLICY_PATH} names an unknown client "{plain(name)}".{hint}')
    if not _is_installed(name):
        raise NoReply(
            Failure.NOT_INSTALLED,
            f"The policy has {CLIENTS[name].title} review, and "
            f"`{CLIENTS[name].protected.programs[0]}` is not on PATH. Install it.",
        )
    return name


def client_for(spec: ReviewerSpec) -> str:
    """The policy's choice, else the calling agent, else the first that is installed."""
    if spec.client:
        return _chosen_by_policy(spec.client)
    for name in (calling_client(), *NAMES):
        if name and _is_installed(name):
            return name
    programs = ", ".join(client.protected.programs[0] for client in CLIENTS.values())
    raise NoReply(
        Failure.NOT_INSTALLED,
        f"No coding agent is on PATH to run the reviewers. Install one: {programs}.",
    )


def runner_for(spec: ReviewerSpec, repo: Repo, base_tree: str, own_tree: str) -> Ask:
    """Reads all that it needs from `repo` now, so the result is safe in a thread."""
    from gates.clients.headless import Project  # `gates prepare` runs no reviewer.

    name = client_for(spec)
    project = Project(repo, base_tree, own_tree)
    ask: Ask = registry.part(name, "headless", "runner")(project)
    # A definition names one of Claude's models. Another client uses the user's own.
    model = spec.model if spec.model_from_policy or name == DEFAULT else None

    def ask_and_name_the_model(question: Question) -> Reply:
        reply = ask(question._replace(spec=question.spec._replace(model=model)))
        return reply._replace(model=reply.model or model or f"{name}'s default")

    return ask_and_name_the_model
