"""How well the panel reviews public commits. It runs only when it is named."""
