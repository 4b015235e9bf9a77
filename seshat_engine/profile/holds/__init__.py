"""Follows personal data into columns that nobody flagged. Such a column is held: masked until governance rules."""
