"""Commits an export to a repository."""
