"""Judging new data by what a map does to it, in rows and money."""
