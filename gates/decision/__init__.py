"""Git objects in, a verdict out. No wording, environment or clock.

Start at `verdict.py`, which holds the promise: if what lands triggers a rule, every
file in that rule's scope holds exactly what its reviewers approved.
"""
