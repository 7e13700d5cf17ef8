"""Our entry in `prek.toml`."""

import re
from collections.abc import Iterable, Iterator

from gates.setup.entries import toml_text
from gates.setup.entries.checked import first_that_holds
from gates.setup.entries.framework import (
    EXCLUDE,
    excluding_our_globs,
    pattern_flags,
    repo_entry,
    with_our_globs,
    without_our_globs,
)
from gates.trust.hook_configs import (
    Pin,
    Table,
    load_framework,
    our_hooks_in,
    read_config,
)

_EXCLUDE_LINE = f"exclude = {toml_text.value(EXCLUDE)}\n"
# As it is spelled in a literal string, and in a basic one.
_OUR_PATTERNS = (f"{EXCLUDE}|", f"{EXCLUDE}|".replace("\\", "\\\\"))


def _meaning(
    path: str, text: str, attempts: Iterable[str], expected: Table, by_hand: str
) -> str:
    def holds(new: str) -> bool:
        return load_framework(path, new) == expected

    return first_that_holds(path, text, lambda: attempts, holds, f"{by_hand} by hand.")


def _insertions(text: str, after: str, addition: str) -> Iterator[str]:
    for found in re.finditer(after, text):
        yield text[: found.end()] + addition + text[found.end() :]


def _with_exclude(path: str, text: str) -> str:
    data = load_framework(path, text)
    old = data.get("exclude")
    if ".reviews" in str(old):
        return text
    new: object
    if old is None:
        # Below the opening comments, of which `#:schema` must stay first.
        new, attempts = EXCLUDE, [*_insertions(text, r"\A(#:.*\n)*", _EXCLUDE_LINE)]
    elif isinstance(old, str):
        flags = pattern_flags(old)
        new = old.replace(flags, f"{flags}{EXCLUDE}|", 1)
        opening = r"""exclude["']?\s*=\s*(?:'''\n?|"{3}\n?|['"])"""
        opening += rf"\s*{re.escape(flags)}" if flags else ""
        attempts = [
            t for ours in _OUR_PATTERNS for t in _insertions(text, opening, ours)
        ]
    else:
        new, attempts = excluding_our_globs(old), [*with_our_globs(text)]
    by_hand = "add .reviews/ to its top-level `exclude`"
    return _meaning(path, text, attempts, {**data, "exclude": new}, by_hand)


def _without_exclude(text: str) -> str:
    for ours in (_EXCLUDE_LINE, *_OUR_PATTERNS):
        text = text.replace(ours, "", 1)
    return without_our_globs(text)


def _additions(text: str, entry: Table) -> Iterator[str]:
    source = {key: value for key, value in entry.items() if key != "hooks"}
    tables = [toml_text.table("[[repos]]", source)]
    tables += [toml_text.table("[[repos.hooks]]", hook) for hook in entry["hooks"]]
    yield toml_text.appended(text, "\n".join(tables))
    # Where `repos` is an inline array, only one of these places is its end.
    inline = toml_text.value(entry)
    yield from _insertions(text, r"\}(?=(?:[\s,]|#.*)*\])", f", {inline}")
    yield from _insertions(text, r"\[(?=\s*\])", inline)


def _removals(text: str, entry: Table) -> Iterator[str]:
    yield from toml_text.without_a_table(text, "[[repos]]")
    inline = toml_text.value(entry)
    yield text.replace(f", {inline}", "")
    yield text.replace(inline, "")


def _without_entries(path: str, text: str) -> str:
    data = load_framework(path, text)
    for entry in [repo for repo in data["repos"] if our_hooks_in(repo)]:
        theirs = [hook for hook in entry["hooks"] if hook not in our_hooks_in(entry)]
        at = data["repos"].index(entry)
        if theirs:
            data["repos"][at] = {**entry, "hooks": theirs}
            attempts = toml_text.without_a_table(text, "[[repos.hooks]]")
        else:
            del data["repos"][at]
            attempts = _removals(text, entry)
        text = _meaning(path, text, attempts, data, "remove the gates hooks")
    return text


def with_gates(path: str, text: str | None, pin: Pin | None) -> str:
    text = _with_exclude(path, text or "")
    config = read_config(path, text)
    if config.ours and config.pin == pin:
        return text
    text = _without_entries(path, text)
    data = load_framework(path, text)
    entry = repo_entry(read_config(path, text), pin)
    data["repos"].append(entry)
    by_hand = f"add {toml_text.value(entry)} to `repos`"
    return _meaning(path, text, _additions(text, entry), data, by_hand)


def without_gates(path: str, text: str | None) -> str | None:
    if text is None or not read_config(path, text).ours:
        return text
    return _without_exclude(_without_entries(path, text))
