"""Definitions, their values and their receipts."""
