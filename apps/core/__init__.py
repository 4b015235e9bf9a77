"""What every app shares: refusals, encryption, append-only tables and the page plumbing."""
