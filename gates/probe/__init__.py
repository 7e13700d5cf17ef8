"""The probe: which changes would no test notice? Evidence for reviewers, no verdict.

run.py is the way in, and experiment.py gives the order of the runs.

- Versions of the code: hunks.py and breaks.py make them. novelty.py, equivalence.py and
  noise.py say what is new in a hunk, and selection.py what is worth a run.
- The search: survivors.py, with reach.py, gaps.py and batches.py.
- Running: pool.py runs each version in a workspace.py, through a runner in warm/ or by
  the plain command. runners.py knows each test runner.
- Using an idle core: head_start.py confirms a guess early, and scout.py makes one.
- checks.py runs a reviewer's check.
"""
