"""The files that gates keeps in a project's git, and how init adds and uninstall removes each."""

import json
from collections.abc import Iterable
from pathlib import Path

from gates.clients.claude.agents.files import in_index, named
from gates.hooks.config_file import CONFIG, our_repo, parse
from gates.probe.runners import detect_command
from gates.repo.edits import Edit, Edits, text_of, with_line, without_line
from gates.setup import config
from gates.setup.source import TEMPLATES, Source, installed_source
from gates.trust.policy import POLICY_PATH, Policy, parse_policy
from gates.trust.signers import SIGNERS_PATH, parse_signers

WORKFLOW = ".github/workflows/gates.yml"
_ATTRIBUTES, _GENERATED = (
    ".gitattributes",
    "/.reviews/** linguist-generated gitlab-generated",
)
_SIGNERS_HEAD = "# Who may review, in OpenSSH's allowed_signers format. Add a colleague with: gates trust add FILE\n"
Shipped = dict[str, Path]  # path in the project: template


def shipped(group: str) -> Shipped:
    folder = TEMPLATES / group
    return {
        f".claude/{path.relative_to(folder).as_posix()}": path
        for path in sorted(folder.rglob("*.md"))
    }


def workflow() -> Shipped:
    return {WORKFLOW: TEMPLATES / "ci/github.yml"}


def reviewers(names: Iterable[str] | None = None) -> Shipped:
    """The shipped reviewers with these names, or all."""
    every = [*TEMPLATES.glob("claude/agents/*.md"), *TEMPLATES.glob("optional/*.md")]
    return {
        f".claude/agents/{path.name}": path
        for path in every
        if names is None or path.stem in names
    }


def _unless_there(text: str) -> Edit:
    return lambda old: text if old is None else old


def add_shipped(edits: Edits, files: Shipped) -> None:
    for path, template in files.items():
        edits.tracked(path, _unless_there(template.read_text("utf-8")), whole=True)


def _default_policy(top: str) -> str:
    text = (TEMPLATES / "policy.toml").read_text("utf-8")
    if command := detect_command(top):
        text += "\n# How `gates probe` runs the tests, to find changes that none of them would notice.\n"
        text += f"[probe]\ncommand = {json.dumps(list(command), ensure_ascii=False)}\n"
    return text


def _with_signers(lines: str) -> Edit:
    def edit(old: str | None) -> str:
        listed = {signer.key for signer in parse_signers((old or "").encode()).lines}
        new = [
            line
            for line in lines.splitlines()
            if {s.key for s in parse_signers(line.encode()).lines} - listed
        ]
        return (_SIGNERS_HEAD if old is None else old) + "".join(
            f"{line}\n" for line in new
        )

    return edit


def saved_policy(edits: Edits) -> Policy:
    data = edits.after(POLICY_PATH) or edits.committed(POLICY_PATH)
    return parse_policy(data) if data else Policy()


def is_adopted(edits: Edits) -> bool:
    """Committed, and not on its way out after an uninstall."""
    return (
        edits.committed(POLICY_PATH) is not None
        and edits.in_index(POLICY_PATH).data is not None
    )


def _usual_source(edits: Edits) -> Source | None:
    """What the config has, or had before an uninstall; else where this copy came from."""
    for data in (edits.saved(CONFIG), edits.committed(CONFIG)):
        if (
            data
            and b"-gate" in data
            and our_repo(parsed := parse(text_of(data, CONFIG)))
        ):
            return config.source_of(parsed)
    return installed_source()


def add_hooks(edits: Edits, source: Source | None) -> None:
    source = source or _usual_source(edits)
    edits.tracked(
        CONFIG,
        lambda text: config.with_gates(text, source),
        whole=True,
        undo=config.without_gates,
    )
    if (
        edits.after(CONFIG) is None
    ):  # Deleted from the work tree alone, which is where the framework looks.
        edits.written[CONFIG] = edits.in_index(CONFIG).data


def adopt(edits: Edits, signer_lines: str) -> None:
    edits.tracked(_ATTRIBUTES, with_line(_GENERATED))
    policy, signers = (
        text_of(edits.committed(path), path) for path in (POLICY_PATH, SIGNERS_PATH)
    )
    edits.tracked(
        POLICY_PATH,
        _unless_there(policy or _default_policy(edits.repo.top)),
        whole=True,
    )
    edits.tracked(
        SIGNERS_PATH,
        _unless_there(signers) if policy and signers else _with_signers(signer_lines),
        whole=True,
    )
    add_shipped(
        edits,
        {
            path: file
            for path, file in shipped("claude").items()
            if path not in reviewers()
        },
    )


def add_panel(edits: Edits) -> None:
    """A reviewer with a command of its own needs no definition."""
    policy = saved_policy(edits)
    staged = in_index(edits.repo)
    missing = [
        name
        for name in policy.panel
        if name not in policy.reviewer_commands and not named(staged, name)
    ]
    add_shipped(edits, reviewers(missing))


def _remove_if(edits: Edits, path: str, *expendable: str | None) -> list[str]:
    """Returns the path if it stays."""
    if {text_of(edits.saved(path), path), text_of(edits.in_index(path).data, path)} - {
        None,
        *expendable,
    }:
        return [path]
    edits.tracked(path, lambda _: None)
    return []


def _first_signers(edits: Edits) -> str | None:
    """The signers file, if it is no more than init writes: one machine's two keys."""
    text = (
        text_of(
            edits.saved(SIGNERS_PATH) or edits.in_index(SIGNERS_PATH).data, SIGNERS_PATH
        )
        or ""
    )
    return text if text.startswith(_SIGNERS_HEAD) and text.count("\n") == 3 else None


def remove(edits: Edits) -> list[str]:
    """Returns the files that stay because they hold the user's own work."""
    edits.tracked(CONFIG, config.without_gates)
    edits.tracked(_ATTRIBUTES, without_line(_GENERATED))
    policy, signers = (
        text_of(edits.committed(path), path) for path in (POLICY_PATH, SIGNERS_PATH)
    )
    kept = _remove_if(edits, POLICY_PATH, policy, _default_policy(edits.repo.top))
    kept += _remove_if(edits, SIGNERS_PATH, signers, _first_signers(edits))
    for path, template in (
        shipped("claude") | shipped("pipeline") | reviewers() | workflow()
    ).items():
        kept += _remove_if(edits, path, template.read_text("utf-8"))
    return kept
