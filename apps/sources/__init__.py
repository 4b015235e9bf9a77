"""Where tables come from, and the snapshots taken of them."""
