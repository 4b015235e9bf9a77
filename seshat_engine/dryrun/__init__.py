"""Trying a map on every row of a snapshot."""
