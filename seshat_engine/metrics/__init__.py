"""Numbers from a snapshot through a map. Only `evaluate`, `reconcile` and what they import touch rows."""
