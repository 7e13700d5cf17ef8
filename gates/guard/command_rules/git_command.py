"""One git command, read as git would read it."""

from gates.guard.places import Location
from gates.repo.argv import GRAMMARS, is_on, parse, split_globals
from gates.shell.calls import Call, absolute
from gates.shell.walk import Shell

_PLACE_OPTIONS = {"--git-dir": "GIT_DIR", "--work-tree": "GIT_WORK_TREE"}
_PLACE_VARIABLES = (*_PLACE_OPTIONS.values(), "GIT_INDEX_FILE")
# Only the guard reads these, in the notation of GRAMMARS.
_MORE_GRAMMARS = {
    "stash": "include-untracked/u all/a keep-index/k patch/p staged/S message/m= "
    "quiet/q pathspec-from-file= help/h",
    "worktree": "force/f b/b= B/B= reason= expire= help/h",
    "checkout-index": "force/f all/a prefix= stdin temp help/h",
    "apply": "reverse/R cached check stat help/h",
    "archive": "output/o= format= prefix= remote= help/h",
    "submodule": "force/f all help/h",
}

Options = list[tuple[str, str | None]]


def _config(options: Options, env: dict[str, str]) -> dict[str, str]:
    config = {}
    for name, key in env.items():
        if "GIT_CONFIG_KEY_" in name:
            config[key.lower()] = env.get(name.replace("KEY", "VALUE"), "")
    texts = env.get("GIT_CONFIG_PARAMETERS", "").replace("'='", "=").split("'")
    texts += [value or "" for name, value in options if name in ("-c", "--config-env")]
    for text in filter(str.strip, texts):
        key, _, value = text.partition("=")
        config[key.strip().lower()] = value
    return config


def _located(call: Call, options: Options) -> Call:
    cwd, env = call.cwd, {**call.env}
    for name, value in options:
        if name == "-C":
            cwd = absolute(value or ".", cwd)
        elif name in _PLACE_OPTIONS:
            env[_PLACE_OPTIONS[name]] = value or ""
    return Call(call.words, env, cwd, call.stdin)


class GitCommand:
    def __init__(self, call: Call, shell: Shell) -> None:
        self._written_as = shell.command
        own_options, words = split_globals(call.args)
        self.own_words = call.args[: len(call.args) - len(words)]  # before `name`
        self.name, *self.args = words or [""]
        self.call = _located(call, own_options)  # as `-C` and the like leave it
        # The settings from its environment and options, with keys in lower case.
        self.config = _config(own_options, call.env)
        grammar = GRAMMARS.get(self.name) or _MORE_GRAMMARS.get(self.name, "")
        self.parsed = parse(grammar, self.args)
        self.options = dict(self.parsed.options)
        self.operands = self.parsed.operands
        self.verb = "".join(self.operands[:1])  # as in `git stash drop`
        place = {
            name: absolute(self.call.env[name], self.call.cwd)
            for name in _PLACE_VARIABLES
            if self.call.env.get(name)
        }
        self.location = Location(self.call.cwd, place)

    def has(self, *flags: str) -> bool:
        """Whether one of these is given, and not taken back by its opposite."""
        return any(is_on(self.parsed, flag) for flag in flags)

    def has_succeeded(self, shell: Shell) -> bool:
        """Whether it must have, for `shell` to get as far as it is now."""
        return self._written_as in shell.succeeded

    def values(self, option: str) -> list[str]:
        return [value or "" for name, value in self.parsed.options if name == option]
