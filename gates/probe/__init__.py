"""The probe: which changes would no test notice? Evidence for reviewers, no verdict.

run.py is the way in, and experiment.py gives the order of the runs. hunks.py and
breaks.py make the versions of the code; pool.py runs each in a workspace.py, through a
runner in warm/ or by the plain command. runners.py knows each test runner. checks.py
runs a reviewer's check.
"""
