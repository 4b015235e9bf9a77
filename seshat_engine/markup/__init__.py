"""Writes users' text into Markdown, YAML and JSON so that it stays text."""
