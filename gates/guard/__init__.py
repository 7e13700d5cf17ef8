"""An action in (run a command, write a file); pass, ask or refuse out.

A new rule gets its id and wording in `reasons.py`, and its check in `command_rules/` if
it is about a program, or in `path_rules/` if it is about a file, whatever changes it.
"""
