"""Builds an approved map: the checkpoint, transform tests, SQL drafts, rehearsals and reconciliation."""
