"""Goes through a command line in order, and tells a watcher what it would do."""

import os

from gates.shell.calls import UNKNOWN, Call, Stream, absolute
from gates.shell.expand import DECLARERS, ShellState
from gates.shell.grammar import parse
from gates.shell.tree import (
    MAX_STEPS,
    Command,
    Forked,
    Function,
    Group,
    Node,
    Parameter,
    Redirect,
    Substitution,
    Text,
    Word,
    Words,
    unquoted_text,
)
from gates.shell.words import literal
from gates.shell.wrappers import SHELLS, shell_script, unwrap

_CHANGE_THE_SHELL = (
    *DECLARERS,
    *("cd", "pushd", "popd", "unset", "set", "shift", "read", "alias"),
)
_LEAVE = ("exit", "continue", "break")
_MAKE_NO_FOLDER = (
    *("echo", "printf", "pwd", "ls", "cat", "head", "tail", "grep", "wc", "date"),
    *("rm", "true", "exit", "git status", "git log", "git diff", "git rev-parse"),
)
_MOST_APPENDED = 50
_STEPS_FOR_LOOPS = MAX_STEPS / 10


class Watcher:
    def runs(self, call: Call, shell: "Shell") -> None: ...

    def reads(self, path: str) -> None: ...

    def writes(
        self, path: str, content: Stream, appends: bool, shell: "Shell"
    ) -> None: ...

    def forks_without_end(self) -> None: ...


def _is_shell_script(text: str) -> bool:
    interpreter = text.partition("\n")[0].rpartition("/")[2]
    return not text.startswith("#!") or "sh" in interpreter


def _reads_lines(group: Group) -> bool:
    """Whether it is a `while read` loop."""
    if not group.is_open_loop or not group.body:
        return False
    first = group.body[0]
    return isinstance(first, Command) and "read" in map(literal, first.words)


def _success_counts(command: Command) -> bool:
    """Whether it has succeeded if what is joined to it by `&&` runs."""
    return not command.is_negated and command.joined_by != "||"


def _may_make_a_folder(call: Call) -> bool:
    return {call.program, " ".join(call.words[:2])}.isdisjoint(_MAKE_NO_FOLDER)


class Shell(ShellState):
    def __init__(self, cwd: str, watcher: Watcher) -> None:
        super().__init__(cwd)
        self.watcher = watcher
        self.stdin: Stream = [UNKNOWN]
        self.open_functions: tuple[str, ...] = ()
        self.forked = False  # since the innermost function began
        self.command: Command | None = None  # the one that is running
        self.succeeded: tuple[Command, ...] = ()  # or it would not be running
        self.repeats = False  # in a loop whose rounds cannot be counted
        # A `cd` to a folder that is not there, and where it leaves the shell.
        self.failed_cd: tuple[Command | None, str] | None = None
        # What may have made a folder, or tested for one. Child shells share it.
        self.doubts: set[str] = set()

    def fork(self) -> "Shell":
        self.budget.spend(20 * (len(self.variables) + len(self.functions)))
        child = Shell.__new__(Shell)
        vars(child).update(vars(self), forked=True)
        child.variables = {**self.variables}
        child.exported = {*self.exported}
        child.functions = {**self.functions}
        return child

    def read(self, stream: Stream) -> str:
        if len(stream) == 1 and isinstance(stream[0], str):
            return stream[0]
        from gates.shell.outputs import printed

        return printed(stream, self)

    def substitute(self, part: Substitution) -> str:
        output = self.fork()._block(part.body)
        if not part.as_file:
            return self.read(output).rstrip("\n")
        name = f"/dev/fd/{63 + len(self.files)}"
        self.files[name] = output
        return name

    def script(self, text: str) -> Stream:
        return self._block(parse(text, self.budget))

    def child(self, call: Call, script: str, args: list[str]) -> Stream:
        """Runs `script` in a new shell that `call` starts."""
        child = self.fork()
        child.variables = {name: [value] for name, value in call.env.items()}
        child.variables["@"] = args
        child.exported = {*call.env}
        child.exports_all = False
        child.cwd = call.cwd
        child.stdin = call.stdin if "-c" in call.args else [UNKNOWN]
        return child.script(script)

    def start(self, call: Call) -> Stream:
        """Runs a program, or whatever it would run in turn."""
        if not call.words:
            return [UNKNOWN]
        self.budget.spend(20 * len(call.words))
        with self.budget:
            inner = unwrap(call, self)
            if inner is not None:
                return [piece for each in inner for piece in self.start(each)]
        self.watcher.runs(call, self)
        if call.words[0] in _CHANGE_THE_SHELL or call.words[:2] == ["printf", "-v"]:
            from gates.shell.builtins import BUILTINS

            BUILTINS[call.words[0]](call, self)
            if call.program in ("cd", "pushd") and not call.has("-"):
                self._note_failed_cd(call.cwd)
            return []
        if call.words[0] in ("eval", "source", ".", "trap"):
            return self._run_text(call)
        return self._program(call)

    def _program(self, call: Call) -> Stream:
        if call.program in SHELLS:
            return self.child(call, *shell_script(call, self))
        if "/" in call.words[0] and absolute(call.words[0], call.cwd) in self.files:
            text = self.read(self.file(call.words[0], call.cwd))
            if _is_shell_script(text):
                return self.child(call, text, call.args)
        if _may_make_a_folder(call):
            self.doubts.add(call.program)
        if call.program == "tee":
            for name in call.args:
                self.files[absolute(name, call.cwd)] = call.stdin
        return [call]

    def _run_text(self, call: Call) -> Stream:
        operands = call.operands
        if call.program == "eval":
            return self._inside(call, parse(" ".join(call.args), self.budget), None)
        if call.program == "trap":
            if len(operands) > 1:
                self.fork().script(operands[0])
            return []
        if not operands:
            return []
        from_stdin = operands[0] == "/dev/stdin"
        source = call.stdin if from_stdin else self.file(operands[0], call.cwd)
        nodes = parse(self.read(source), self.budget)
        return self._inside(call, nodes, call.args[1:] or None)

    def _leaves(self, node: Node) -> bool:
        """Whether nothing after it in its block runs, as after `{ echo no; exit; }`."""
        if isinstance(node, Group) and node.is_braced and node.body:
            return not node.body[-1].joined_by and self._leaves(node.body[-1])
        if not (isinstance(node, Command) and node.words):
            return False
        name = literal(node.words[0])
        return name in _LEAVE or (name == "return" and bool(self.open_functions))

    def _block(self, nodes: list[Node]) -> Stream:
        """`set -e` proves no success: in `eval ... && ...`, bash ignores it."""
        output: Stream = []
        outer = settled = self.succeeded  # `settled` holds for the rest of a branch.
        with self.budget:
            for node in nodes:
                so_far = self.succeeded
                if node.joined_by in ("then", "else"):
                    settled = so_far if node.joined_by == "then" else outer
                if node.joined_by != "&&":
                    self.succeeded = settled
                if node.joined_by == "||" and self._leaves(node):
                    output += self.fork()._node(node)
                    self.succeeded = settled = so_far
                    continue
                output += self._node(node)
                if isinstance(node, Command) and _success_counts(node):
                    self.succeeded += (node,)
        self.succeeded = outer
        return output

    def _note_failed_cd(self, folder_before: str) -> None:
        """What needs it to succeed is still judged, as if the folder were there."""
        is_known = not self.doubts and not set(self.cwd) & {UNKNOWN, *"*?[~"}
        if is_known and not self.failed_cd and not os.path.isdir(self.cwd):
            self.failed_cd = self.command, folder_before

    def _undo_failed_cd(self) -> None:
        if self.failed_cd and self.failed_cd[0] not in self.succeeded:
            self.cwd = self.failed_cd[1]
            self.failed_cd = None

    def _node(self, node: Node) -> Stream:
        self.budget.spend()
        self._undo_failed_cd()
        if isinstance(node, Function):
            self.functions[node.name] = node.body
            return []
        if isinstance(node, Forked):
            return self._pipeline(node.stages)
        outer_stdin = self.stdin
        written = []
        for redirect in node.redirects:
            written += self._redirect(redirect)
        output = self._command(node) if isinstance(node, Command) else self._group(node)
        self.stdin = outer_stdin
        for path, appends in written:
            self.watcher.writes(path, output, appends, self)
            before = self.files.get(path, [])[-_MOST_APPENDED:] if appends else []
            self.files[path] = [*before, *output]
        return output

    def _pipeline(self, stages: list[Node]) -> Stream:
        stream = self.stdin
        for stage in stages:
            child = self.fork()
            child.stdin = stream
            stream = child._node(stage)
        return stream

    def _redirect(self, redirect: Redirect) -> list[tuple[str, bool]]:
        """Takes input from it, or gives each file that it writes or appends to."""
        operator = redirect.operator
        if operator.startswith("<<"):
            self.stdin = [self.string(redirect.word)]
            return []
        names = self.fields(redirect.word)
        if operator == "<" and names:
            self.stdin = self.file(names[0], self.cwd)
            self.watcher.reads(absolute(names[0], self.cwd))
            return []
        is_descriptor = "".join(names).strip("0123456789-") in ("", UNKNOWN)
        if operator.endswith("&") and is_descriptor:
            return []
        return [(absolute(name, self.cwd), ">>" in operator) for name in names]

    def _group(self, group: Group) -> Stream:
        items = [field for word in group.words for field in self.fields(word)]
        if _reads_lines(group):
            return self._loop(group, self.read(self.stdin).splitlines())
        if group.variable:
            return self._loop(group, items)
        if group.words:
            self.doubts.add("test")
        self._note_tested(group.words)
        return self._round(group, repeats=group.is_open_loop)

    def _loop(self, group: Group, items: list[str]) -> Stream:
        """One round for each word of a `for`, or each line of a `while read`."""
        output: Stream = []
        for number, item in enumerate(items or [UNKNOWN]):
            # A long loop is no reason to refuse: one more round stands for the rest.
            is_last = number > 0 and self.budget.steps > _STEPS_FOR_LOOPS
            value = UNKNOWN if is_last else item
            if group.variable:
                self.assign(group.variable, [value])
            else:
                self.stdin = [value]
            output += self._round(group, repeats=UNKNOWN in value)
            if is_last:
                break
        return output

    def _round(self, group: Group, repeats: bool) -> Stream:
        before = self.repeats
        self.repeats = before or repeats
        output = self._block(group.body)
        self.repeats = before
        return output

    def _note_tested(self, words: list[Word]) -> None:
        """After `[ -n "$x" ]` or `case $f`, a variable is not empty or a whole glob."""
        parts = [part for word in words for part in word]
        for name in [part.name for part in parts if isinstance(part, Parameter)]:
            if name not in self.variables or name == "@":
                continue
            value = self.value(name)
            if not value or value.endswith("*"):
                self.variables[name] = [value[:-1] + UNKNOWN]

    def _assignment(self, word: Word) -> tuple[str, list[str]] | None:
        target, equals, text = unquoted_text(word[0]).partition("=")
        name, bracket, _ = target.removesuffix("+").partition("[")
        if not (equals and name.isidentifier()):
            return None
        before: list[str] = []
        if target.endswith("+") or bracket:
            before = self.lookup(name) or []
        array = word[1] if len(word) == 2 and not text else None
        if isinstance(array, Words) and array.is_array:
            items = [field for item in array.words for field in self.fields(item)]
            return name, before + items
        value = self.string([Text(text, False), *word[1:]])
        if bracket:
            return name, [*before, value]
        return name, ["".join(before[:1]) + value]

    def _expand(self, command: Command) -> tuple[dict[str, list[str]], list[str]]:
        """What the command assigns, and its words."""
        assigned: dict[str, list[str]] = {}
        words: list[str] = []
        for word in command.words:
            may_assign = not words or words[0] in DECLARERS
            assignment = self._assignment(word) if may_assign else None
            if assignment is None:
                words += self.fields(word)
                continue
            name, values = assignment
            assigned[name] = values
            if words:
                words.append(name)
        return assigned, words

    def _command(self, command: Command) -> Stream:
        assigned, words = self._expand(command)
        if not words or words[0] in DECLARERS:
            for name, values in assigned.items():
                self.assign(name, values)
        self.budget.spend(50 * (len(self.exported) + len(assigned)))
        if not words:
            return []
        env = {name: self.value(name) for name in self.exported & {*self.variables}}
        env |= {name: " ".join(values) for name, values in assigned.items()}
        if words[0] in ("[", "test"):
            self._note_tested(command.words)
        self.command = command
        call = Call(words, env, self.cwd, self.stdin)
        return self._function(call) if words[0] in self.functions else self.start(call)

    def _function(self, call: Call) -> Stream:
        name = call.words[0]
        if name in self.open_functions:
            repeats_itself = call.args in ([], self.variables["@"])
            if self.forked and repeats_itself and UNKNOWN not in "".join(call.args):
                self.watcher.forks_without_end()
            return [UNKNOWN]
        outer = self.open_functions, self.forked
        self.open_functions = (*self.open_functions, name)
        self.forked = False
        output = self._inside(call, [self.functions[name]], call.args)
        self.open_functions, self.forked = outer
        return output

    def _inside(self, call: Call, nodes: list[Node], args: list[str] | None) -> Stream:
        """Runs `nodes` in this very shell, with the call's variables and arguments."""
        own = {
            name: [value]
            for name, value in call.env.items()
            if name not in self.exported or value != self.value(name)
        }
        newly_exported = {*own} - self.exported
        if args is not None:
            own["@"] = args
        before = {name: self.variables.get(name, [UNKNOWN]) for name in own}
        self.variables |= own
        self.exported |= newly_exported
        output = self._block(nodes)
        self.exported -= newly_exported
        self.variables |= before
        return output
