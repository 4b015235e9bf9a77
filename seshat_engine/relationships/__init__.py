"""Finds how tables relate, and proves each relationship on all rows."""
