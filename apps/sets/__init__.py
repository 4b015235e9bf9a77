"""Several tables that are worked on together: how they come in, and how they relate."""
