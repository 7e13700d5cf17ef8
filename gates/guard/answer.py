"""What the guard answers."""


class Refusal:
    """Exit 2, with the reason on stderr. Only the rule id is logged: a reason may quote a secret."""

    def __init__(self, rule: str, reason: str) -> None:
        self.rule, self.reason = rule, reason
