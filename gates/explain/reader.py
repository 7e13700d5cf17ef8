"""Who reads a message, which decides the next step that it gives."""

from typing import NamedTuple


class Reader(NamedTuple):
    agent: str = ""  # the coding agent's name; empty for a person
    spawns_reviewers: bool = False  # whether its subagents' reviews are recorded
    shown_by: str = ""  # the environment variable that marks the agent's shell
    note: str = ""  # what this agent must know to run the commands that it is given

    @property
    def review_command(self) -> str:
        """The gates command with which this reader asks the agents."""
        return "prepare" if self.spawns_reviewers else "review"


PERSON = Reader()
