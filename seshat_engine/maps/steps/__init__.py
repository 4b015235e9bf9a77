"""One module per step: what it recommends, what it offers, its edits and what is to be decided in it."""
