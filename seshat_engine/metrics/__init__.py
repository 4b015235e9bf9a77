"""Computes metrics from a snapshot and its map. Only `evaluate`, `reconcile` and their imports read rows."""
