"""Escapes users' text for Markdown, YAML and JSON."""
