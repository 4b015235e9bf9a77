"""Metrics: their definitions, computed values, labels and reconciliation with independent figures."""
