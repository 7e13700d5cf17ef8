"""The GitHub workflows that init writes."""

import json
import re

from gates.hooks.requirement import requirement
from gates.setup.source import TEMPLATES
from gates.system.text import plain
from gates.trust.hook_configs import Pin

WORKFLOW = ".github/workflows/gates.yml"
REFRESH = ".github/workflows/gates-refresh.yml"
PATHS = (WORKFLOW, REFRESH)

_STEPS = "    steps:\n"
_VARIABLE = "${{ vars.GATES_PACKAGE }}"
_ON_GITHUB = re.compile(
    r"git\+https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?@([\w./-]+)"
)


def workflow_files(source: Pin | None) -> dict[str, str]:
    """The text of each, by its path in the project."""
    return {WORKFLOW: _workflow(source), REFRESH: _template("github-refresh.yml")}


def next_steps(source: Pin | None, branch: str) -> list[str]:
    """What is left to do on GitHub. `branch` is the default branch."""
    steps = [f'On GitHub, require the check "gates into refs/heads/{plain(branch)}".']
    if source is None:
        steps.append(
            "Set the repository variable GATES_PACKAGE there to a pip requirement "
            "for gates, such as git+URL@TAG."
        )
    return steps


def _workflow(source: Pin | None) -> str:
    """It uses our action if GitHub can reach that, and else installs with pip."""
    text = _template("github.yml")
    if source is None:
        return text
    package = requirement(source.repo, source.rev)
    action = _ON_GITHUB.fullmatch(package)
    if action is None:
        return text.replace(_VARIABLE, json.dumps(package))
    head = text.partition(_STEPS)[0]
    return f"{head}{_STEPS}      - uses: {action[1]}@{action[2]}\n"


def _template(name: str) -> str:
    return (TEMPLATES / "ci" / name).read_text("utf-8")
