"""What a `git push` that has not started would send, without asking the remote."""

from gates.repo import remotes
from gates.repo.argv import GRAMMARS, Parsed, is_on, parse
from gates.repo.git import Repo
from gates.repo.pushes import Push, PushedRef


def _remote(repo: Repo, command: Parsed, branch: str | None) -> str:
    if command.operands:
        return command.operands[0]
    choices = (
        dict(command.options).get("repo"),
        remotes.push_remote(repo, branch),
        repo.config(f"branch.{branch}.remote"),
    )
    return next(filter(None, choices), None) or remotes.my_remote(repo) or "origin"


def _refs_under(repo: Repo, prefix: str) -> list[str]:
    return repo.text("for-each-ref", "--format=%(refname)", prefix).split()


def _refspecs(repo: Repo, command: Parsed, branch: str | None) -> list[str]:
    specs = command.operands[1:]
    if is_on(command, "all") or is_on(command, "branches"):
        return _refs_under(repo, "refs/heads/")
    if is_on(command, "tags"):
        return specs + _refs_under(repo, "refs/tags/")
    if specs[:1] == ["tag"]:
        return [f"refs/tags/{name}" for name in specs[1:2]] + specs[2:]
    if specs:
        return specs
    if repo.config("push.default") == "matching":
        return [":"]
    return [f"refs/heads/{branch}"] if branch else []


def _default_target(repo: Repo, source: str, typed: str) -> str:
    """Under `push.default = upstream`, a branch goes to the one that it tracks."""
    if typed != "HEAD" and repo.config("push.default") in ("upstream", "tracking"):
        tracked = repo.config(f"branch.{source.removeprefix('refs/heads/')}.merge")
        return tracked or source
    return source


def _pushed_ref(repo: Repo, remote: str, spec: str) -> PushedRef | None:
    typed, _, target = spec.removeprefix("+").partition(":")
    sent = repo.read(typed, 0) if typed and "*" not in spec else None
    if sent is None or typed.startswith("-"):
        return None
    source = repo.maybe("rev-parse", "--verify", "-q", "--symbolic-full-name", typed)
    target = target or _default_target(repo, source or "", typed)
    if not target:
        return None
    if not target.startswith("refs/"):
        kind = "tags" if (source or "").startswith("refs/tags/") else "heads"
        target = f"refs/{kind}/{target.removeprefix(f'{kind}/')}"
    last_seen = repo.read(
        f"refs/remotes/{remote}/{target.removeprefix('refs/heads/')}", 0
    )
    return PushedRef(
        source or typed, sent.id, target, last_seen.id if last_seen else None
    )


def planned_push(repo: Repo, args: list[str]) -> Push | None:
    """`args` follow `git push`. None if they, or the settings, leave it open."""
    command = parse(GRAMMARS["push"], args)
    branch = remotes.current_branch(repo)
    remote = _remote(repo, command, branch)
    if is_on(command, "delete"):
        return Push(remote, [])
    has_own_rules = any(
        repo.config(f"remote.{remote}.{key}") for key in ("push", "mirror")
    )
    names_targets = command.operands[1:] and all(":" in s for s in command.operands[1:])
    if is_on(command, "mirror") or (has_own_rules and not names_targets):
        return None
    refs = []
    for spec in _refspecs(repo, command, branch):
        if spec.startswith(":") and spec != ":":  # A deletion sends nothing.
            continue
        ref = _pushed_ref(repo, remote, spec)
        if ref is None:
            return None
        if ref.tip != ref.remote_tip:
            refs.append(ref)
    return Push(remote, refs)
