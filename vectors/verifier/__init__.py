"""A second verifier of coins, passes and contracts. It follows docs/test-vectors.md and docs/proof-format.md."""
