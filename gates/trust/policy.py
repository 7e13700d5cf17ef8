"""`.gates/policy.toml`: what needs whose review."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import tomli

from gates.system.errors import Undecided
from gates.system.files import decode
from gates.system.text import nearest, plain

POLICY_PATH = ".gates/policy.toml"
STAGES = ("commit", "push", "merge")
# What a rule's `when` may be.
TESTS_AND_CODE = "tests-and-code"
WEAKENED_TESTS = "weakened-tests"
ALWAYS = "always"
DEFAULT_PANEL = ("gates-qa-engineer", "gates-security-auditor", "gates-code-reviewer")


class Rule(NamedTuple):
    when: str = ALWAYS
    paths: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    people: int = 0
    enforce: str = "commit"


class ReviewerSettings(NamedTuple):
    """One `[reviewer.NAME]` table. What it leaves out is empty."""

    command: tuple[str, ...] = ()
    client: str = ""
    model: str = ""


class Policy(NamedTuple):
    rules: tuple[Rule, ...] = (Rule(TESTS_AND_CODE, agents=DEFAULT_PANEL),)
    # Each kind with its globs. The last that matches wins.
    kinds: tuple[tuple[str, tuple[str, ...]], ...] = ()
    max_rounds: int = 2
    review_timeout: int = 900
    review_client: str = ""
    review_commit_message: str = ""
    reviewers: Mapping[str, ReviewerSettings] = {}
    probe_command: tuple[str, ...] = ()
    probe_budget: int = 60
    pii_allow: tuple[str, ...] = ()
    guard_off: tuple[str, ...] = ()
    github_approvers: Mapping[str, str] = {}  # a login, in lower case: an address

    @property
    def panel(self) -> tuple[str, ...]:
        """Every agent that a rule names, once."""
        agents = [agent for rule in self.rules for agent in rule.agents]
        return tuple(dict.fromkeys(agents))

    @property
    def reviewer_commands(self) -> dict[str, tuple[str, ...]]:
        """The reviewers that run by a command of their own."""
        return {
            name: settings.command
            for name, settings in self.reviewers.items()
            if settings.command
        }

    def reviewer(self, name: str) -> ReviewerSettings:
        """Its own settings, with `[review] client` where it names none."""
        settings = self.reviewers.get(name, ReviewerSettings())
        if settings.command or settings.client:
            return settings
        return settings._replace(client=self.review_client)


def is_agent_name(name: str) -> bool:
    return (
        name.isascii()
        and name[:1].isalnum()
        and all(char.isalnum() or char in "-_.:" for char in name)
    )


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _is_message(value: Any) -> bool:
    return _is_text(value) and "\0" not in value


def _is_word(value: Any) -> bool:
    """One word, which no program takes for an option."""
    if not _is_text(value) or not value.isprintable():
        return False
    return " " not in value and not value.startswith("-")


def _is_name(value: object) -> bool:
    return isinstance(value, str) and is_agent_name(value)


def _is_glob(value: Any) -> bool:
    """Refuses what would silently match nothing, or what pathspec cannot read."""
    if not _is_text(value) or value.startswith(("./", "#")):
        return False
    return value.strip() != "!" and "\\" not in value.replace("\\[", "")


def _list_of(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and all(map(fits, value))


def _at_least(least: int) -> Callable[[Any], bool]:
    return lambda value: type(value) is int and value >= least


class _Value(NamedTuple):
    described: str
    fits: Callable[[Any], bool]


_STRINGS = _Value('a list of strings, like ["a", "b"]', _list_of(_is_text))
_GLOBS = _Value(
    'a list of globs as in .gitignore, with / and no ./, like ["payments/**"]',
    _list_of(_is_glob),
)
_AGENTS = _Value(
    'a list of agent names, like ["gates-qa-engineer"]', _list_of(_is_name)
)
_POSITIVE = _Value("a whole number, 1 or more", _at_least(1))
_CLIENT = _Value("a client's name in quotes, as in `gates init --client`", _is_name)
_VERSION = _Value(
    "1 (for a later version, upgrade gates)",
    lambda value: type(value) is int and value == 1,
)
_ANY_KEY = "*"
# A shape is a _Value, a tuple of choices, a table of shapes, or a list that holds the
# shape of each `[[table]]`.
_SHAPE: dict[str, Any] = {
    "version": _VERSION,
    "rule": [
        {
            "when": (TESTS_AND_CODE, WEAKENED_TESTS, ALWAYS),
            "paths": _GLOBS,
            "agents": _AGENTS,
            "people": _Value("a whole number", _at_least(0)),
            "enforce": STAGES,
        }
    ],
    "paths": {"test": _GLOBS, "code": _GLOBS, "other": _GLOBS},
    "review": {
        "max_rounds": _POSITIVE,
        "timeout": _POSITIVE,
        "client": _CLIENT,
        "commit_message": _Value("a commit message in quotes", _is_message),
    },
    "reviewer": {
        _ANY_KEY: {
            "command": _STRINGS,
            "client": _CLIENT,
            "model": _Value("a model's name in quotes, without spaces", _is_word),
        }
    },
    "probe": {"command": _STRINGS, "budget": _POSITIVE},
    "pii": {"allow": _GLOBS},
    "guard": {"off": _STRINGS},
    "github": {
        "approvers": {
            _ANY_KEY: _Value('a listed address, like "you@example.com"', _is_word)
        }
    },
}


def _check(value: Any, shape: Any, name: str) -> None:
    if isinstance(shape, _Value):
        if not shape.fits(value):
            raise ValueError(f"{name} must be {shape.described}.")
    elif isinstance(shape, tuple):
        if value not in shape:
            hint = nearest(str(value), shape)
            raise ValueError(f"{name} must be one of {', '.join(shape)}.{hint}")
    elif isinstance(shape, list):
        _check_tables(value, shape[0], name)
    else:
        _check_table(value, shape, name)


def _check_tables(tables: Any, shape: dict[str, Any], name: str) -> None:
    if not isinstance(tables, list):
        raise ValueError(f"write each {name} under [[{name}]], with double brackets.")
    for number, table in enumerate(tables, 1):
        _check_table(table, shape, f"{name}[{number}]")


def _check_table(table: Any, shape: dict[str, Any], name: str) -> None:
    if not isinstance(table, dict):
        raise ValueError(f"{name} must be a table, as in [{name}].")
    for key, value in table.items():
        place = f"{name}.{key}" if name else key
        if key not in shape and _ANY_KEY not in shape:
            hint = nearest(key, shape) or f" Known: {', '.join(shape)}."
            raise ValueError(f"unknown key {place}.{hint}")
        _check(value, shape.get(key) or shape[_ANY_KEY], place)


def _with_tuples(table: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: tuple(value) if isinstance(value, list) else value
        for key, value in table.items()
    }


def _rule(number: int, table: Mapping[str, Any]) -> Rule:
    rule = Rule(**_with_tuples(table))
    if "when" not in table and not rule.paths:
        raise ValueError(
            f"rule[{number}] needs `when` or `paths`, to say which changes it covers."
        )
    if not rule.agents and not rule.people:
        raise ValueError(
            f"rule[{number}] needs `agents` or `people`, to say who reviews."
        )
    return rule


def _reviewer(name: str, table: Mapping[str, Any]) -> ReviewerSettings:
    settings = ReviewerSettings(**_with_tuples(table))
    if settings.command and settings.client:
        raise ValueError(f"reviewer.{name} has both `command` and `client`. Keep one.")
    return settings


def _github_approvers(table: Mapping[str, str]) -> dict[str, str]:
    approvers: dict[str, str] = {}
    for login, address in table.items():
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", login):
            raise ValueError(
                f'github.approvers: "{login}" is not a person\'s login. '
                'Write each line as "login" = "address", with no @ before the login.'
            )
        if login.lower() in approvers:
            raise ValueError(
                f"github.approvers lists {login} twice: GitHub ignores letter case."
            )
        approvers[login.lower()] = address
    return approvers


def _policy(document: dict[str, Any]) -> Policy:
    _check_table(document, _SHAPE, "")
    if "version" not in document:
        raise ValueError("its first line must be: version = 1")

    def section(name: str) -> dict[str, Any]:
        return _with_tuples(document.get(name, {}))

    default = Policy()
    review, probe = section("review"), section("probe")
    rules = enumerate(document.get("rule", ()), 1)
    reviewers = section("reviewer").items()
    return Policy(
        rules=tuple(_rule(number, table) for number, table in rules),
        kinds=tuple(section("paths").items()),
        max_rounds=review.get("max_rounds", default.max_rounds),
        review_timeout=review.get("timeout", default.review_timeout),
        review_client=review.get("client", ""),
        review_commit_message=review.get("commit_message", ""),
        reviewers={name: _reviewer(name, table) for name, table in reviewers},
        probe_command=probe.get("command", ()),
        probe_budget=probe.get("budget", default.probe_budget),
        pii_allow=section("pii").get("allow", ()),
        guard_off=section("guard").get("off", ()),
        github_approvers=_github_approvers(section("github").get("approvers", {})),
    )


def parse_policy(data: bytes, name: str = POLICY_PATH) -> Policy:
    try:
        return _policy(tomli.loads(decode(data, name, error=Undecided)))
    except (ValueError, RecursionError) as error:
        raise Undecided(f"{name}: {plain(str(error))}") from error
