"""The question that a set is to answer, the maps that it needs, and the way through them."""
