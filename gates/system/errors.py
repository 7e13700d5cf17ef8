"""Expected failures. Each message names the cause and the next step."""


class Refused(Exception):
    exit_code = 1


class UsageError(Refused):
    exit_code = 2


class Undecided(Refused):
    """Never a pass, and never a rejection."""

    exit_code = 3
