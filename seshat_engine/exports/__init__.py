"""Builds the files that go to git, and verifies that a repository still holds what was approved."""
