"""Changes, policy, signers, records and the decision."""
