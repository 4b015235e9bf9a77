"""Revisions of a map, the decisions behind them and their dry runs."""
