"""Who a reviewer is, and how it is run."""

from typing import NamedTuple

DEFAULT_TURNS = 60


class ReviewerSpec(NamedTuple):
    name: str
    role: str = ""  # its system prompt
    definition: str = ""  # the whole trusted file that the role is from
    model: str | None = None
    effort: str | None = None
    turns: int = DEFAULT_TURNS
    command: tuple[str, ...] = ()  # the policy's; with one, no client is used
    client: str = ""  # the client that the policy chooses for it, if any
    model_from_policy: bool = False  # or else from the definition
