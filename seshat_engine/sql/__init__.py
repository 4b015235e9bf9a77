"""Writes an approved map as PostgreSQL, rehearses that in a sandbox and reconciles it with a warehouse."""
