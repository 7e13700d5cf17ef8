"""git's command-line grammar. The bridge reads every git command with this, so it imports next to nothing."""

from collections import namedtuple

TYPE_CHECKING = (
    False  # Importing `typing` would cost the bridge most of its time budget.
)
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NamedTuple

    class Parsed(NamedTuple):
        options: list[tuple[str, str | None]]
        operands: list[str]
else:
    Parsed = namedtuple("Parsed", "options operands")

_GLOBAL_WITH_VALUE = "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source --shallow-file"

# Each word is `long` or `long/s`. A final `=` takes a value, a final `?` only an attached one.
GRAMMARS = {
    "commit": "all/a patch/p reuse-message/C= reedit-message/c= fixup= squash= reset-author short branch porcelain "
    "long null/z file/F= author= date= message/m= template/t= signoff/s trailer= no-verify/n allow-empty "
    "allow-empty-message cleanup= edit/e amend no-post-rewrite include/i only/o interactive pathspec-from-file= "
    "pathspec-file-nul untracked-files/u? verbose/v quiet/q dry-run status gpg-sign/S? ahead-behind unified/U= "
    "inter-hunk-context= help/h",
    "push": "all branches prune mirror dry-run/n porcelain delete/d tags follow-tags signed? atomic push-option/o= "
    "receive-pack= exec= force-with-lease? force/f force-if-includes repo= set-upstream/u thin quiet/q verbose/v "
    "progress recurse-submodules= no-verify ipv4/4 ipv6/6 help/h",
    "merge": "message/m= file/F= strategy/s= strategy-option/X= gpg-sign/S? into-name= cleanup= no-verify "
    "verify-signatures verbose/v help/h",
    "pull": "strategy/s= strategy-option/X= gpg-sign/S? no-verify verify-signatures verbose/v dry-run help/h",
    "rebase": "exec/x= onto= strategy/s= strategy-option/X= gpg-sign/S? no-verify verbose/v help/h",
    "am": "no-verify/n gpg-sign/S? directory= exclude= include= help/h",
    "reset": "hard soft mixed merge keep quiet/q patch/p pathspec-from-file= help/h",
    "rm": "force/f dry-run/n cached pathspec-from-file= help/h",
    "clean": "force/f dry-run/n interactive/i quiet/q exclude/e= help/h",
    "checkout": "force/f b/b= B/B= orphan= patch/p ours/2 theirs/3 merge/m conflict= help/h",
    "switch": "force/f discard-changes create/c= force-create/C= orphan= conflict= help/h",
    "restore": "source/s= staged/S worktree/W patch/p ours/2 theirs/3 merge/m conflict= help/h",
    "config": "file/f= blob= type/t= default= comment= value= get get-all get-regexp get-urlmatch list/l add "
    "replace-all unset unset-all remove-section rename-section edit/e global system local worktree all help/h",
}


def split_globals(words: "Sequence[str]") -> Parsed:
    """Split the words after `git` into its own options, and the subcommand with its words."""
    options: list[tuple[str, str | None]] = []
    rest = iter(words)
    for word in rest:
        if not word.startswith("-"):
            return Parsed(options, [word, *rest])
        name, equals, value = word.partition("=")
        options.append(
            (
                name,
                value
                if equals
                else next(rest, "")
                if name in _GLOBAL_WITH_VALUE.split()
                else None,
            )
        )
    return Parsed(options, [])


def _long_name(typed: str, takes: dict[str, str]) -> str:
    """git accepts any unambiguous prefix, and the opposite of each option."""
    known = [
        *takes,
        *(name[3:] if name.startswith("no-") else f"no-{name}" for name in takes),
    ]
    matches = [name for name in known if name.startswith(typed)]
    return matches[0] if len(matches) == 1 and typed not in known else typed


def parse(grammar: str, words: "Sequence[str]", leading: bool = False) -> Parsed:
    """Read a subcommand's words as git does. Options come back by long name, without dashes, in order.

    With `leading`, options end at the first operand, as they do for a program that runs another.
    """
    takes, shorts = {}, {}
    for spec in grammar.split():
        name, _, letter = spec.rstrip("=?").partition("/")
        takes[name], shorts[letter] = spec[-1], name
    parsed = Parsed([], [])
    rest = iter(words)
    for word in rest:
        if word in ("--", "--end-of-options"):
            parsed.operands.extend(rest)
        elif word.startswith("--"):
            typed, equals, value = word[2:].partition("=")
            name = _long_name(typed, takes)
            parsed.options.append(
                (
                    name,
                    value
                    if equals
                    else next(rest, "")
                    if takes.get(name) == "="
                    else None,
                )
            )
        elif word.startswith("-") and word != "-":
            for end, letter in enumerate(word[1:], 2):
                name = shorts.get(letter, letter)
                if takes.get(name) in ("=", "?"):
                    parsed.options.append(
                        (
                            name,
                            word[end:]
                            or (next(rest, "") if takes[name] == "=" else None),
                        )
                    )
                    break
                parsed.options.append((name, None))
        else:
            parsed.operands.extend([word, *rest] if leading else [word])
    return parsed


def is_on(parsed: Parsed, flag: str) -> bool:
    """Whether `flag` was given and not taken back by its opposite."""
    opposite = flag[3:] if flag.startswith("no-") else f"no-{flag}"
    return [name for name, _ in parsed.options if name in (flag, opposite)][-1:] == [
        flag
    ]
