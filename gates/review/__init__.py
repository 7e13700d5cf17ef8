"""Getting a review: the packet, asking, rounds, recording and the report."""
