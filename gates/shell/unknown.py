"""The mark for text that a command line alone does not give."""

UNKNOWN = "\0"  # Stands for text that only running a command would give. No shell word or path can hold it.
