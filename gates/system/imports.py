"""For modules that the bridge loads on every call, where importing `typing` would cost most of the time budget."""

TYPE_CHECKING = False
