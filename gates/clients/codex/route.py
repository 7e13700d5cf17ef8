"""Where the Codex that runs this shell sends its requests.

Without its options a reviewer would send the code to the default provider, though the
user chose a server of their own.
"""

import functools
import os
from collections.abc import Sequence
from typing import NamedTuple

from gates.clients.codex.install import home, parse_config
from gates.clients.headless import merged
from gates.clients.hook_entries import Settings
from gates.clients.installing import text_at
from gates.repo.argv import parse

# The options that matter, and the short ones whose value could be taken for more.
_GRAMMAR = (
    "profile/p= model/m= config/c= oss local-provider= "
    "sandbox/s= ask-for-approval/a= cd/C= image/i= output-last-message/o="
)
_CHOOSE_A_SERVER = ("profile", "oss", "local-provider")
_ROUTE_KEYS = (
    *("model", "model_provider", "model_providers", "model_catalog_json"),
    *("oss_provider", "openai_base_url", "chatgpt_base_url"),
)


class Route(NamedTuple):
    options: list[str]  # for `codex exec`
    config: Settings  # the user's, with the profile's over it


def _sets_the_route(override: str) -> bool:
    key = override.partition("=")[0].partition(".")[0]
    return key.strip() in _ROUTE_KEYS


def _config(profile: str | None) -> Settings:
    names = ["config.toml", f"{profile}.config.toml"] if profile else ["config.toml"]
    layers = [parse_config(text_at(os.path.join(home(), name))) for name in names]
    return functools.reduce(merged, layers)


def route_of(words: Sequence[str]) -> Route:
    given = parse(_GRAMMAR, words).options
    options = []
    for name, value in given:
        if name in _CHOOSE_A_SERVER:
            options.append(f"--{name}" if value is None else f"--{name}={value}")
        elif name == "config" and value and _sets_the_route(value):
            options += ["-c", value]
    return Route(options, _config(dict(given).get("profile")))
