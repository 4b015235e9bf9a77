"""Readers turn a table or a file into Arrow batches of text."""
