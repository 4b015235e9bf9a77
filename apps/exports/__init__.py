"""Exports a table's files to git or as a zip, and manages the repositories."""
