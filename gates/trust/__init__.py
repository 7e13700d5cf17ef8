"""The stored formats and the keys: policy, signers, record and signature."""
