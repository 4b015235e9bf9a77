"""The incremental build: whether a map allows one, and its SQL."""
