"""Goes through a command line in order, keeping track of variables, functions and the folder."""

import os

from gates.shell.expand import Expander
from gates.shell.grammar import parse
from gates.shell.tree import (
    MAX_STEPS,
    Budget,
    Call,
    Command,
    Forked,
    Function,
    Group,
    Node,
    Parameter,
    Redirect,
    Stream,
    Substitution,
    Text,
    Word,
    Words,
    absolute,
)
from gates.shell.unknown import UNKNOWN
from gates.shell.wrappers import SHELLS, shell_script, unwrap

DECLARERS = ("export", "declare", "typeset", "local", "readonly")
_BUILTINS = (
    *DECLARERS,
    "cd",
    "pushd",
    "popd",
    "unset",
    "set",
    "shift",
    "read",
    "eval",
    "source",
    ".",
    "trap",
    "alias",
)


class Watcher:
    """Is told what a command line would do."""

    def runs(self, call: Call, shell: "Shell") -> None: ...

    def opens(
        self, operator: str, path: str, content: Stream, shell: "Shell"
    ) -> None: ...

    def forks_without_end(self) -> None: ...


class Shell(Expander):
    def __init__(self, cwd: str, watcher: Watcher) -> None:
        super().__init__(cwd, Budget())
        self.watcher = watcher
        self.exported: set[str] = set()  # "*" after `set -a`.
        self.functions: dict[str, Node] = {}
        self.folders: tuple[str, ...] = ()  # pushd's stack.
        self.running: tuple[str, ...] = ()  # The functions that we are inside.
        self.forked = False  # Since the innermost function began.
        self.stdin: Stream = [UNKNOWN]
        self.files: dict[
            str, Stream
        ] = {}  # What this command line has written. Shared with child shells.

    def fork(self) -> "Shell":
        self.budget.spend(20 * (len(self.variables) + len(self.functions)))
        child = Shell.__new__(Shell)
        vars(child).update(vars(self), forked=True)
        child.variables, child.exported, child.functions = (
            {**self.variables},
            {*self.exported},
            {**self.functions},
        )
        return child

    def file(self, name: str, cwd: str) -> Stream:
        return self.files.get(absolute(name, cwd), [UNKNOWN])

    def substitute(self, part: Substitution) -> str:
        output = self.fork().block(part.body)
        if not part.as_file:
            return self.read(output).rstrip("\n")
        name = f"/dev/fd/{63 + len(self.files)}"
        self.files[name] = output
        return name

    def script(self, text: str) -> Stream:
        return self.block(parse(text, self.budget))

    def block(self, nodes: list[Node]) -> Stream:
        with self.budget:
            return [piece for node in nodes for piece in self.node(node)]

    def node(self, node: Node) -> Stream:
        self.budget.spend()
        if isinstance(node, Function):
            self.functions[node.name] = node.body
            return []
        if isinstance(node, Forked):
            stream = self.stdin
            for stage in node.stages:
                child = self.fork()
                child.stdin = stream
                stream = child.node(stage)
            return stream
        outer, cwd = self.stdin, self.cwd
        written = [
            target for redirect in node.redirects for target in self._redirect(redirect)
        ]
        output = self._command(node) if isinstance(node, Command) else self._group(node)
        self.stdin = outer
        for operator, name in written:
            path = absolute(name, cwd)
            self.watcher.opens(operator, path, output, self)
            self.files[path] = (
                [*self.files.get(path, ())[-50:], *output]
                if operator.endswith(">>")
                else output
            )
        return output

    def _redirect(self, redirect: Redirect) -> list[tuple[str, str]]:
        """Takes input from it, or returns the files that it writes."""
        if redirect.operator.startswith("<<"):
            self.stdin = [self.string(redirect.word)]
            return []
        names = self.fields(redirect.word)
        if redirect.operator == "<" and names:
            self.stdin = self.file(names[0], self.cwd)
            self.watcher.opens("<", absolute(names[0], self.cwd), [], self)
            return []
        is_descriptor = redirect.operator.endswith("&") and "".join(names).strip(
            "0123456789-"
        ) in ("", UNKNOWN)
        return [] if is_descriptor else [(redirect.operator, name) for name in names]

    def _group(self, group: Group) -> Stream:
        items = [field for word in group.words for field in self.fields(word)]
        if not group.variable:
            self._tested(group.words)
            return self.block(group.body)
        output: Stream = []
        for item in items or [UNKNOWN]:
            hurry = (
                self.budget.steps > MAX_STEPS / 10
            )  # A long loop is no reason to refuse: one more round must do.
            self.assign(group.variable, [UNKNOWN if hurry else item])
            output += self.block(group.body)
            if hurry:
                break
        return output

    def _tested(self, words: list[Word]) -> None:
        """After `[ -n "$x" ]` or `case $f`, a variable no longer stands for nothing, or for every file of a glob."""
        for name in (
            part.name for word in words for part in word if isinstance(part, Parameter)
        ):
            if (
                name in self.variables
                and name != "@"
                and (value := self.value(name))[-1:] in ("", "*")
            ):
                self.variables[name] = [value[:-1] + UNKNOWN]

    def assign(self, name: str, values: list[str]) -> None:
        self.variables[name] = values
        if "*" in self.exported or name in os.environ:
            self.exported.add(name)

    def _assignment(self, word: Word) -> tuple[str, list[str]] | None:
        first = word[0]
        if not isinstance(first, Text) or first.quoted:
            return None
        target, equals, text = first.text.partition("=")
        name, bracket, _ = target.removesuffix("+").partition("[")
        if not (equals and name.isidentifier()):
            return None
        before = (self.lookup(name) or []) if target.endswith("+") or bracket else []
        if (
            not text
            and len(word) == 2
            and isinstance(word[1], Words)
            and word[1].is_array
        ):
            return name, before + [
                field for item in word[1].words for field in self.fields(item)
            ]
        value = self.string([Text(text, False), *word[1:]])
        return name, [*before, value] if bracket else ["".join(before[:1]) + value]

    def _command(self, command: Command) -> Stream:
        assigned: dict[str, list[str]] = {}
        words: list[str] = []
        for word in command.words:
            declaring = bool(words) and words[0] in DECLARERS
            if (declaring or not words) and (assignment := self._assignment(word)):
                assigned[assignment[0]] = assignment[1]
                words += assignment[:1] if declaring else ()
            else:
                words += self.fields(word)
        if not words or words[0] in DECLARERS:
            for name, values in assigned.items():
                self.assign(name, values)
        self.budget.spend(50 * (len(self.exported) + len(assigned)))
        env = {
            name: self.value(name) for name in self.exported if name in self.variables
        }
        env |= {name: " ".join(values) for name, values in assigned.items()}
        if not words:
            return []
        if words[0] in ("[", "test"):
            self._tested(command.words)
        call = Call(words, env, self.cwd, self.stdin)
        return self._function(call) if words[0] in self.functions else self.start(call)

    def _function(self, call: Call) -> Stream:
        name = call.words[0]
        if name in self.running:
            if (
                self.forked
                and call.args in ([], self.variables["@"])
                and UNKNOWN not in "".join(call.args)
            ):
                self.watcher.forks_without_end()
            return [UNKNOWN]
        outer = self.running, self.forked
        self.running, self.forked = (*self.running, name), False
        output = self.inside(call, [self.functions[name]], call.args)
        self.running, self.forked = outer
        return output

    def inside(self, call: Call, nodes: list[Node], args: list[str] | None) -> Stream:
        """Runs `nodes` in this very shell, with the call's own variables and arguments for the while."""
        own = {
            name: [value]
            for name, value in call.env.items()
            if name not in self.exported or value != self.value(name)
        }
        own |= {} if args is None else {"@": args}
        before, newly_exported = (
            {name: self.variables.get(name) for name in own},
            {*own} - self.exported - {"@"},
        )
        self.variables |= own
        self.exported |= newly_exported
        output = self.block(nodes)
        self.exported -= newly_exported
        for name, values in before.items():
            self.variables[name] = [UNKNOWN] if values is None else values
        return output

    def start(self, call: Call) -> Stream:
        """Runs a program, or whatever it would run in turn."""
        self.budget.spend(20 * len(call.words))
        with self.budget:
            if (inner := unwrap(call, self)) is not None:
                return [
                    piece
                    for each in inner
                    for piece in (self.start(each) if each.words else [UNKNOWN])
                ]
        self.watcher.runs(call, self)
        if call.words[0] in _BUILTINS or call.words[:2] == ["printf", "-v"]:
            from gates.shell.builtins import run_builtin

            return run_builtin(call, self)
        if call.program in SHELLS:
            return self.child(call, *shell_script(call, self))
        if "/" in call.words[0] and absolute(call.words[0], call.cwd) in self.files:
            text = self.read(self.file(call.words[0], call.cwd))
            if (
                not text.startswith("#!")
                or "sh" in text.partition("\n")[0].rpartition("/")[2]
            ):
                return self.child(call, text, call.args)
        if call.program == "tee":
            self.files |= {absolute(name, call.cwd): call.stdin for name in call.args}
        return [call]

    def child(self, call: Call, script: str, args: list[str]) -> Stream:
        """Runs `script` in a new shell that `call` starts."""
        child = self.fork()
        child.variables = {name: [value] for name, value in call.env.items()} | {
            "@": args
        }
        child.exported, child.cwd = {*call.env}, call.cwd
        child.stdin = call.stdin if "-c" in call.args else [UNKNOWN]
        return child.script(script)
