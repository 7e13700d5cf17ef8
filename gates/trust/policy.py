"""`.gates/policy.toml`: what needs whose review."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import tomli

from gates.system.errors import Undecided
from gates.system.files import decode
from gates.system.text import nearest, plain

POLICY_PATH = ".gates/policy.toml"
STAGES = ("commit", "push", "merge")
TESTS_AND_CODE = "tests-and-code"
DEFAULT_PANEL = ("gates-qa-engineer", "gates-security-auditor", "gates-code-reviewer")


class Rule(NamedTuple):
    when: str = "always"
    paths: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    people: int = 0
    enforce: str = "commit"


class Policy(NamedTuple):
    rules: tuple[Rule, ...] = (Rule(TESTS_AND_CODE, agents=DEFAULT_PANEL),)
    kinds: tuple[
        tuple[str, tuple[str, ...]], ...
    ] = ()  # (kind, globs); the last that matches wins
    max_rounds: int = 2
    review_timeout: int = 900
    reviewer_commands: Mapping[str, tuple[str, ...]] = {}
    probe_command: tuple[str, ...] = ()
    probe_budget: int = 60
    pii_allow: tuple[str, ...] = ()
    guard_off: tuple[str, ...] = ()

    @property
    def panel(self) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(agent for rule in self.rules for agent in rule.agents)
        )


def _is_words(value: object) -> bool:
    return isinstance(value, list) and all(
        isinstance(word, str) and word.strip() for word in value
    )


def _is_globs(value: Any) -> bool:
    """Refuses the globs that would silently match nothing, or that pathspec cannot read."""
    return _is_words(value) and not any(
        glob.startswith(("./", "#"))
        or glob.strip() == "!"
        or "\\" in glob.replace("\\[", "")
        for glob in value
    )


def is_agent_name(name: str) -> bool:
    return (
        name.isascii()
        and name[:1].isalnum()
        and all(char.isalnum() or char in "-_.:" for char in name)
    )


# A shape is a table of shapes, a list holding one (for `[[table]]`), a tuple of choices, or a _Value.
class _Value(NamedTuple):
    described: str
    fits: Callable[[Any], bool]


_WORDS = _Value('a list of strings, like ["a", "b"]', _is_words)
_GLOBS = _Value(
    'a list of globs as in .gitignore, with / and no ./, like ["payments/**"]',
    _is_globs,
)
_NAMES = _Value(
    'a list of agent names, like ["gates-qa-engineer"]',
    lambda v: _is_words(v) and all(map(is_agent_name, v)),
)
_POSITIVE = _Value(
    "a whole number, 1 or more", lambda value: type(value) is int and value > 0
)
_SHAPE: dict[str, Any] = {
    "version": _Value(
        "1 (for a later version, upgrade gates)",
        lambda value: type(value) is int and value == 1,
    ),
    "rule": [
        {
            "when": (TESTS_AND_CODE, "always"),
            "paths": _GLOBS,
            "agents": _NAMES,
            "people": _Value(
                "a whole number", lambda value: type(value) is int and value >= 0
            ),
            "enforce": STAGES,
        }
    ],
    "paths": {"test": _GLOBS, "code": _GLOBS, "other": _GLOBS},
    "review": {"max_rounds": _POSITIVE, "timeout": _POSITIVE},
    "reviewer": {"*": {"command": _WORDS}},
    "probe": {"command": _WORDS, "budget": _POSITIVE},
    "pii": {"allow": _GLOBS},
    "guard": {"off": _WORDS},
}


def _check(value: Any, shape: Any, name: str) -> None:
    if isinstance(shape, _Value):
        if not shape.fits(value):
            raise ValueError(f"{name} must be {shape.described}.")
    elif isinstance(shape, tuple):
        if value not in shape:
            raise ValueError(
                f"{name} must be one of {', '.join(shape)}.{nearest(str(value), shape)}"
            )
    elif isinstance(shape, list):
        if not isinstance(value, list):
            raise ValueError(
                f"write each {name} under [[{name}]], with double brackets."
            )
        for number, item in enumerate(value, 1):
            _check(item, shape[0], f"{name}[{number}]")
    elif not isinstance(value, dict):
        raise ValueError(f"{name} must be a table, as in [{name}].")
    else:
        for key, item in value.items():
            place = f"{name}.{key}" if name else key
            if key not in shape and "*" not in shape:
                raise ValueError(
                    f"unknown key {place}.{nearest(key, shape) or ' Known: ' + ', '.join(shape) + '.'}"
                )
            _check(item, shape.get(key) or shape["*"], place)


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def _rule(number: int, table: Mapping[str, Any]) -> Rule:
    rule = Rule(**{key: _frozen(value) for key, value in table.items()})
    if "when" not in table and not rule.paths:
        raise ValueError(
            f"rule[{number}] needs `when` or `paths`, to say which changes it covers."
        )
    if not rule.agents and not rule.people:
        raise ValueError(
            f"rule[{number}] needs `agents` or `people`, to say who reviews."
        )
    return rule


def _policy(document: dict[str, Any]) -> Policy:
    _check(document, _SHAPE, "")
    if "version" not in document:
        raise ValueError("its first line must be: version = 1")
    default = Policy()

    def setting(table: str, key: str, fallback: Any) -> Any:
        return _frozen(document.get(table, {}).get(key, fallback))

    commands: Mapping[str, Mapping[str, Sequence[str]]] = document.get("reviewer", {})
    return Policy(
        rules=tuple(
            _rule(number, table)
            for number, table in enumerate(document.get("rule", ()), 1)
        ),
        kinds=tuple(
            (kind, tuple(globs)) for kind, globs in document.get("paths", {}).items()
        ),
        max_rounds=setting("review", "max_rounds", default.max_rounds),
        review_timeout=setting("review", "timeout", default.review_timeout),
        reviewer_commands={
            name: tuple(table["command"])
            for name, table in commands.items()
            if table.get("command")
        },
        probe_command=setting("probe", "command", ()),
        probe_budget=setting("probe", "budget", default.probe_budget),
        pii_allow=setting("pii", "allow", ()),
        guard_off=setting("guard", "off", ()),
    )


def parse_policy(data: bytes, name: str = POLICY_PATH) -> Policy:
    try:
        return _policy(tomli.loads(decode(data, name, error=Undecided)))
    except (ValueError, RecursionError) as error:
        raise Undecided(f"{name}: {plain(str(error))}") from error
