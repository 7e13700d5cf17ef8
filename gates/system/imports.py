"""For what the bridge loads on every call, where importing `typing` costs too much."""

TYPE_CHECKING = False
