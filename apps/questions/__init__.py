"""Questions, their answers and their threads."""
