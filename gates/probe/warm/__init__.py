"""Test runners that are kept alive between versions. Start at runner.py.

inside/ holds the files that are copied into the project's own Python or Node.
"""
