"""Getting a review: packet, report, rounds, recording, probe and tasks."""
