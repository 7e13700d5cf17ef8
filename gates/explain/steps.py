"""What to do next. Every message takes its advice on getting a review from here."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gates.explain.reader import Reader
from gates.system.invocation import gates_command
from gates.trust.signers import Signers

LET_CI_DECIDE = "git config gates.enforce merge"


class Step(NamedTuple):
    text: str
    commands: Sequence[str] = ()


class Commands(NamedTuple):
    """Spells gates' commands for one change."""

    flags: str = ""  # such as " --amend"
    first: Sequence[str] = ()  # what must run before each, such as `git switch`

    def spell(self, name: str, options: str = "") -> list[str]:
        command = f"{gates_command()} {name}{self.flags} {options}".rstrip()
        return [" && ".join([*self.first, command])]


def step_lines(steps: Iterable[Step]) -> list[str]:
    lines = []
    for text, commands in steps:
        lines += [text, *(f"    {command}" for command in commands)]
    return lines


def to_set_up(where: str = "in this repository") -> Step:
    text = f"gates is not set up {where} yet. Start with:"
    return Step(text, [f"{gates_command()} init"])


def to_spawn(commands: Commands) -> Step:
    """Only `prepare` knows whose approval is carried over, and who is no subagent."""
    text = "Run this, then spawn the reviewers that it names, in one message:"
    return Step(text, commands.spell("prepare"))


def also_asked(agents: Sequence[str]) -> Iterator[Step]:
    """Those whom a review will ask, though they are not the cause of the refusal."""
    if agents:
        names = ", ".join(agents)
        yield Step(f"That also asks {names}, whose approval will be needed.")


def to_ask_agents(
    commands: Commands, reader: Reader, also: Sequence[str] = ()
) -> Iterator[Step]:
    if reader.spawns_reviewers:
        yield to_spawn(commands)
        instead = "If you cannot spawn agents, run this in its place:"
        yield Step(instead, commands.spell("review"))
    elif reader.agent:
        yield Step("Run this, and wait for the reviewers:", commands.spell("review"))
    else:
        yield Step("Have the agents review it:", commands.spell("review"))
    yield from also_asked(also)
    if reader.note:
        yield Step(reader.note)


def to_ask_a_person(
    who: str, commands: Commands, reader: Reader, is_the_only_way: bool
) -> Iterator[Step]:
    """`who` says what they do. An agent hears of it only when it can do no more."""
    signing = commands.spell("review-record")
    if not reader.agent:
        text = f"{who[0].upper()}{who[1:]}:" if is_the_only_way else f"Or {who}:"
        yield Step(text, signing)
    elif is_the_only_way:
        yield Step(
            "Only a person can approve this. "
            "Stop, and ask them to run this in their own terminal:",
            signing,
        )


def to_overrule(commands: Commands) -> Step:
    options = '--approve --summary "YOUR REASON"'
    return Step("Or overrule the agents:", commands.spell("review-record", options))


def to_leave_it_to_a_maintainer(reader: Reader) -> Step:
    """For someone whom the signers file does not list."""
    who = "Stop, and ask the user to run this" if reader.agent else "Run this"
    return Step(
        "You are not a listed reviewer, so a maintainer reviews this in your pull "
        f"request.\n{who}, then commit and push your branch as usual:",
        [LET_CI_DECIDE],
    )


def to_list_a_key(signers: Signers, reader: Reader) -> Iterator[Step]:
    gates = gates_command()
    yield Step(
        "A key counts once a listed person has added it, and this branch has that "
        "commit. Send them:",
        [f"{gates} trust show"],
    )
    if len(signers.people) < 2 and not reader.agent:
        add = f"{gates} trust show | {gates} trust add -"
        commit = 'GATES_BYPASS="lost key" git commit -m "New key" :/.gates'
        yield Step(
            "If the only listed key was yours, and is lost, add the new one past the "
            "gates:",
            [f"{add} && {commit}"],
        )
