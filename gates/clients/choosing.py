"""Which client runs a reviewer headless."""

import shutil

from gates.clients import registry
from gates.clients.calling import calling_client
from gates.clients.claude.models import PARENTS
from gates.clients.project import Project
from gates.clients.registry import CLIENTS, DEFAULT, NAMES
from gates.clients.session import session_of
from gates.repo.git import Repo
from gates.review.asking import Ask, Failure, NoReply, Question, Reply
from gates.review.spec import ReviewerSpec
from gates.system.errors import Undecided
from gates.system.text import nearest, plain
from gates.trust.policy import POLICY_PATH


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
    name = client_for(spec)
    session = session_of(CLIENTS[name].protected, repo.top)
    project = Project(repo, base_tree, own_tree, session)
    ask: Ask = registry.part(name, "headless", "runner")(project)
    # A definition names one of Claude's models. Another client uses the user's own.
    model = spec.model if spec.model_from_policy or name == DEFAULT else None
    if model in (None, PARENTS):
        model = session.option("--model", "-m") or model

    def ask_and_name_the_model(question: Question) -> Reply:
        reply = ask(question._replace(spec=question.spec._replace(model=model)))
        return reply._replace(model=reply.model or model or f"{name}'s default")

    return ask_and_name_the_model
