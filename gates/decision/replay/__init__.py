"""Whether approvals lead from a base to exactly a result. Start at `replayer.py`."""
