"""Profiles a snapshot: counts, types, keys, dependencies and personal data."""
