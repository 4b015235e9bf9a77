"""Runs the SQL drafts in a sandbox database: on the snapshot, and on the rows of transform tests."""
