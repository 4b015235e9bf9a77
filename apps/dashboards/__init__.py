"""Dashboards: which metrics to show, and how. The numbers and their meaning belong to `apps.metrics`."""
