"""git's command-line grammar. The bridge reads every git command with this."""

from collections import namedtuple

from gates.system.imports import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import NamedTuple

    class Parsed(NamedTuple):
        options: list[tuple[str, str | None]]
        operands: list[str]
else:
    Parsed = namedtuple("Parsed", "options operands")

_GLOBALS_WITH_VALUE = (
    *("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"),
    *("--super-prefix", "--attr-source", "--shallow-file"),
)

# Each word is `long` or `long/s`, and may end in one of these.
_NEEDS_VALUE = "="
_MAY_ATTACH_VALUE = "?"
GRAMMARS = {
    "commit": """
        all/a patch/p reuse-message/C= reedit-message/c= fixup= squash= reset-author
        short branch porcelain long null/z file/F= author= date= message/m=
        template/t= signoff/s trailer= no-verify/n allow-empty allow-empty-message
        cleanup= edit/e amend no-post-rewrite include/i only/o interactive
        pathspec-from-file= pathspec-file-nul untracked-files/u? verbose/v quiet/q
        dry-run status gpg-sign/S? ahead-behind unified/U= inter-hunk-context=
        help/h""",
    "push": """
        all branches prune mirror dry-run/n porcelain delete/d tags follow-tags
        signed? atomic push-option/o= receive-pack= exec= force-with-lease? force/f
        force-if-includes repo= set-upstream/u thin quiet/q verbose/v progress
        recurse-submodules= no-verify ipv4/4 ipv6/6 help/h""",
    "merge": """
        message/m= file/F= strategy/s= strategy-option/X= gpg-sign/S? into-name=
        cleanup= no-verify verify-signatures verbose/v help/h""",
    "pull": """
        strategy/s= strategy-option/X= gpg-sign/S? no-verify verify-signatures
        verbose/v dry-run help/h""",
    "rebase": """
        exec/x= onto= strategy/s= strategy-option/X= gpg-sign/S? no-verify verbose/v
        help/h""",
    "am": "no-verify/n gpg-sign/S? directory= exclude= include= help/h",
    "reset": "hard soft mixed merge keep quiet/q patch/p pathspec-from-file= help/h",
    "rm": "force/f dry-run/n cached pathspec-from-file= help/h",
    "clean": "force/f dry-run/n interactive/i quiet/q exclude/e= help/h",
    "checkout": """
        force/f b/b= B/B= orphan= patch/p ours/2 theirs/3 merge/m conflict= help/h""",
    "switch": """
        force/f discard-changes create/c= force-create/C= orphan= conflict= help/h""",
    "restore": """
        source/s= staged/S worktree/W patch/p ours/2 theirs/3 merge/m conflict=
        help/h""",
    "config": """
        file/f= blob= type/t= default= comment= value= get get-all get-regexp
        get-urlmatch list/l add replace-all unset unset-all remove-section
        rename-section edit/e global system local worktree all help/h""",
}


def split_globals(words: "Sequence[str]") -> Parsed:
    """Splits the words after `git` into its own options, and the subcommand's words."""
    options: list[tuple[str, str | None]] = []
    rest = iter(words)
    for word in rest:
        if not word.startswith("-"):
            return Parsed(options, [word, *rest])
        name, equals, value = word.partition("=")
        if equals:
            options.append((name, value))
        elif name in _GLOBALS_WITH_VALUE:
            options.append((name, next(rest, "")))
        else:
            options.append((name, None))
    return Parsed(options, [])


def _opposite(flag: str) -> str:
    return flag.removeprefix("no-") if flag.startswith("no-") else f"no-{flag}"


class _Grammar:
    def __init__(self, text: str) -> None:
        self.endings: dict[str, str] = {}  # by long name
        self.long_names: dict[str, str] = {}  # by letter
        for word in text.split():
            name, _, letter = word.rstrip("=?").partition("/")
            self.endings[name] = word[-1]
            self.long_names[letter] = name

    def _completed(self, typed: str) -> str:
        """git accepts any unambiguous prefix, and the opposite of each option."""
        known = [*self.endings, *map(_opposite, self.endings)]
        matches = [name for name in known if name.startswith(typed)]
        return matches[0] if len(matches) == 1 and typed not in known else typed

    def _next_value(self, name: str, rest: "Iterator[str]") -> str | None:
        return next(rest, "") if self.endings.get(name) == _NEEDS_VALUE else None

    def long_option(self, word: str, rest: "Iterator[str]") -> tuple[str, str | None]:
        typed, equals, value = word[2:].partition("=")
        name = self._completed(typed)
        return name, value if equals else self._next_value(name, rest)

    def short_options(
        self, word: str, rest: "Iterator[str]"
    ) -> "Iterator[tuple[str, str | None]]":
        for end, letter in enumerate(word[1:], 2):
            name = self.long_names.get(letter, letter)
            if self.endings.get(name) in (_NEEDS_VALUE, _MAY_ATTACH_VALUE):
                yield name, word[end:] or self._next_value(name, rest)
                return
            yield name, None


def parse(grammar: str, words: "Sequence[str]", leading: bool = False) -> Parsed:
    """Reads a subcommand's words as git does. Options come back by long name, in order.

    With `leading`, options end at the first operand, as for a program that runs
    another.
    """
    known = _Grammar(grammar)
    parsed = Parsed([], [])
    rest = iter(words)
    for word in rest:
        if word in ("--", "--end-of-options"):
            parsed.operands.extend(rest)
        elif word.startswith("--"):
            parsed.options.append(known.long_option(word, rest))
        elif word.startswith("-") and word != "-":
            parsed.options.extend(known.short_options(word, rest))
        else:
            parsed.operands.append(word)
            if leading:
                parsed.operands.extend(rest)
    return parsed


def is_on(parsed: Parsed, flag: str) -> bool:
    """Whether `flag` was given and not taken back by its opposite."""
    for name, _ in reversed(parsed.options):
        if name in (flag, _opposite(flag)):
            return name == flag
    return False
