"""Reading `.pre-commit-config.yaml`, and telling our hooks from the others."""

import re
from typing import Any

import yaml

from gates.system.errors import UsageError

CONFIG = ".pre-commit-config.yaml"
HOOK_IDS = ("agents-gate", "pii-gate", "review-gate", "push-gate")
Config = dict[str, Any]


def _is_list_with(items: object, key: str) -> bool:
    return isinstance(items, list) and all(
        isinstance(item, dict) and isinstance(item.get(key), str) for item in items
    )


def parse(text: str | None) -> Config:
    try:
        config = yaml.safe_load(text or "") or {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(
            re.sub(r'in "<unicode string>",|:\n.*\n *\^', "", str(error)).split()
        )
        raise UsageError(
            f"{CONFIG} is not valid YAML: {cause}. Mend it, then try again."
        ) from error
    if isinstance(config, list):
        raise UsageError(
            f"{CONFIG} is in an old format. Update it with: pre-commit migrate-config"
        )
    repos = (config.get("repos") or []) if isinstance(config, dict) else None
    if not _is_list_with(repos, "repo") or not all(
        _is_list_with(repo.get("hooks"), "id") for repo in repos or ()
    ):
        raise UsageError(
            f"{CONFIG} is not a list of `repos` with `hooks`. See why with: pre-commit validate-config"
        )
    return {**config, "repos": repos}


def is_ours(repo: Config, hook: Config) -> bool:
    """Another project may have a `pii-gate` too."""
    if hook["id"] not in HOOK_IDS:
        return False
    if repo["repo"] == "local":
        return bool(re.search(r"\bgates\b", str(hook.get("entry"))))
    return "gates" in repo["repo"] or any(
        other["id"] in HOOK_IDS[2:] for other in repo["hooks"]
    )


def hooks(config: Config, ours: bool) -> list[Config]:
    return [
        hook
        for repo in config["repos"]
        for hook in repo["hooks"]
        if is_ours(repo, hook) == ours
    ]


def our_repo(config: Config) -> Config | None:
    return next(
        (
            repo
            for repo in config["repos"]
            if any(is_ours(repo, hook) for hook in repo["hooks"])
        ),
        None,
    )
