"""After the gate: the checkpoint, transform tests, rehearsals, their receipts, and reconciliation with a warehouse."""
