"""The guard's rules. `reasons.py` lists them all."""
