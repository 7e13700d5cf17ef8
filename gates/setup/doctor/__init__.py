"""`gates doctor`: a gate that is not wired blocks nothing, so each is made to fire."""
