"""The policy, signers, reviewers and workflows that gates keeps in a project's git."""

import json
import re

from gates.clients import definitions, shipped
from gates.probe.runners import detect_command
from gates.repo.edits import Edit, Edits, text_of, with_line, without_line
from gates.setup import workflows
from gates.setup.entries.checked import first_that_holds
from gates.setup.source import TEMPLATES
from gates.trust.hook_configs import Pin
from gates.trust.policy import POLICY_PATH, STAGES, Policy, parse_policy
from gates.trust.signers import SIGNERS_PATH, parse_signers

_ATTRIBUTES = ".gitattributes"
_GENERATED = "/.reviews/** linguist-generated gitlab-generated"
_SIGNERS_HEAD = (
    "# Who may review, in OpenSSH's allowed_signers format. "
    "Add a colleague with: gates trust add FILE\n"
)
_AT_MERGE = STAGES[-1]


def _unless_there(text: str) -> Edit:
    return lambda old: text if old is None else old


def _replaced_by(text: str) -> Edit:
    return lambda _: text


def _texts(files: shipped.Shipped) -> dict[str, str]:
    return {path: template.read_text("utf-8") for path, template in files.items()}


def _add(edits: Edits, texts: dict[str, str]) -> None:
    for path, text in texts.items():
        edits.tracked(path, _unless_there(text), whole=True)


def _new_policy(top: str, for_team: bool) -> str:
    template = "policy-team.toml" if for_team else "policy.toml"
    text = (TEMPLATES / template).read_text("utf-8")
    command = detect_command(top)
    if not command:
        return text
    return (
        f"{text}\n# How `gates probe` runs the tests, to find changes that none of "
        "them would notice.\n"
        f"[probe]\ncommand = {json.dumps(list(command), ensure_ascii=False)}\n"
    )


def _rule_enforced_at_merge(rule: re.Match[str]) -> str:
    setting = f'enforce = "{_AT_MERGE}"'
    old = r"""(?m)^([ \t]*)enforce\s*=\s*["']\w+["']"""
    changed, found = re.subn(old, rf"\1{setting}", rule[0])
    return changed if found else f"{rule[0]}{setting}\n"


def _enforced_at_merge(text: str | None) -> str | None:
    """A policy that is there keeps its rules and its comments."""
    if text is None:
        return None
    policy = parse_policy(text.encode())
    rules = tuple(rule._replace(enforce=_AT_MERGE) for rule in policy.rules)
    # From a rule's header to its last line that is neither blank nor a comment.
    rule = r"(?m)^[ \t]*\[\[rule\]\].*\n(?:(?:[ \t]*(?:#.*)?\n)*[ \t]*[^\s#\[].*\n)*"
    return first_that_holds(
        POLICY_PATH,
        text,
        lambda: [re.sub(rule, _rule_enforced_at_merge, text)],
        lambda new: parse_policy(new.encode()).rules == rules,
        f'give each rule `enforce = "{_AT_MERGE}"` by hand.',
    )


def _keys_in(text: str) -> set[bytes]:
    return {signer.key for signer in parse_signers(text.encode()).lines}


def _with_signers(lines: str) -> Edit:
    def edit(old: str | None) -> str:
        listed = _keys_in(old or "")
        new = [line for line in lines.splitlines(True) if _keys_in(line) - listed]
        return (_SIGNERS_HEAD if old is None else old) + "".join(new)

    return edit


def _committed(edits: Edits, path: str) -> str | None:
    return text_of(edits.committed(path), path)


def saved_policy(edits: Edits) -> Policy:
    data = edits.after(POLICY_PATH) or edits.committed(POLICY_PATH)
    return parse_policy(data) if data else Policy()


def is_adopted(edits: Edits) -> bool:
    """Committed, and not on its way out after an uninstall."""
    is_committed = edits.committed(POLICY_PATH) is not None
    return is_committed and edits.in_index(POLICY_PATH).data is not None


def adopt(edits: Edits, signer_lines: str, for_team: bool) -> None:
    """After an uninstall that is not committed yet, what was there comes back."""
    edits.tracked(_ATTRIBUTES, with_line(_GENERATED))
    policy, signers = _committed(edits, POLICY_PATH), _committed(edits, SIGNERS_PATH)
    keep = _unless_there(policy or _new_policy(edits.repo.top, for_team))
    if for_team:
        edits.tracked(POLICY_PATH, lambda t: _enforced_at_merge(keep(t)), whole=True)
    else:
        edits.tracked(POLICY_PATH, keep, whole=True)
    if policy and signers:
        edits.tracked(SIGNERS_PATH, _unless_there(signers), whole=True)
    else:
        edits.tracked(SIGNERS_PATH, _with_signers(signer_lines), whole=True)
    if policy:
        ours = [*shipped.everything(), *workflows.PATHS]
        _add(edits, {path: text for path in ours if (text := _committed(edits, path))})
    _add(edits, _texts(shipped.skills()))


def let_ci_decide(edits: Edits) -> None:
    edits.tracked(POLICY_PATH, _enforced_at_merge)


def add_panel(edits: Edits) -> None:
    """A reviewer with a command of its own needs no definition."""
    policy = saved_policy(edits)
    names = [name for name in policy.panel if name not in policy.reviewer_commands]
    missing = definitions.undefined_in_index(edits.repo, names)
    _add(edits, _texts(shipped.reviewers(missing)))


def _unless_edited(text: str) -> Edit:
    return lambda old: text if shipped.is_from_earlier_release(old) else old


def update_shipped(edits: Edits) -> None:
    """Not beside the user's staged work, whose review it would make stale."""
    if edits.all_staged():
        return
    for path, text in _texts(shipped.everything()).items():
        if shipped.is_from_earlier_release(text_of(edits.saved(path), path)):
            edits.tracked(path, _unless_edited(text))


def add_pipeline(edits: Edits) -> None:
    _add(edits, _texts(shipped.pipeline()))


def add_workflows(edits: Edits, pin: Pin | None) -> None:
    for path, text in workflows.workflow_files(pin).items():
        if edits.saved(path) is None:  # Deleting one is how to ask for the newest.
            edits.tracked(path, _replaced_by(text), whole=True)
        else:
            _add(edits, {path: text})


def _first_signers(edits: Edits) -> str | None:
    """The signers file, if it is no more than init writes: one machine's two keys."""
    data = edits.saved(SIGNERS_PATH) or edits.in_index(SIGNERS_PATH).data
    text = text_of(data, SIGNERS_PATH) or ""
    return text if text.startswith(_SIGNERS_HEAD) and text.count("\n") == 3 else None


def _expendable(edits: Edits, pin: Pin | None) -> dict[str, list[str | None]]:
    """For each of our files, the texts in which the user has no work to lose."""
    policies = [_new_policy(edits.repo.top, for_team) for for_team in (False, True)]
    texts: dict[str, list[str | None]] = {
        POLICY_PATH: [_committed(edits, POLICY_PATH), *policies],
        SIGNERS_PATH: [_committed(edits, SIGNERS_PATH), _first_signers(edits)],
    }
    for path, text in _texts(shipped.everything()).items():
        texts[path] = [text]
    for path, text in workflows.workflow_files(pin).items():
        texts[path] = [text, _committed(edits, path)]  # Without gates it cannot pass.
    return texts


def remove(edits: Edits, pin: Pin | None) -> list[str]:
    """Returns the files that stay because they hold the user's own work."""
    edits.tracked(_ATTRIBUTES, without_line(_GENERATED))
    kept = []
    for path, expendable in _expendable(edits, pin).items():
        versions = (edits.saved(path), edits.in_index(path).data)
        texts = {text_of(data, path) for data in versions} - {None, *expendable}
        if all(map(shipped.is_from_earlier_release, texts)):
            edits.tracked(path, lambda _: None)
        else:
            kept.append(path)
    return kept
