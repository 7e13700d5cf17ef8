"""What the guard answers when it objects. None lets a call pass."""


class Refusal:
    """Only the rule id may be logged: a reason can quote a secret."""

    def __init__(self, rule: str, reason: str) -> None:
        self.rule = rule
        self.reason = reason


class Question:
    """The call may go ahead if a person says so."""

    def __init__(self, rule: str, reason: str) -> None:
        self.rule = rule
        self.reason = reason
