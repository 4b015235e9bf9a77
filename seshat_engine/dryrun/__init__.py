"""Trying a map on every row of a snapshot."""

from seshat_engine.dryrun.cache import clear_cache
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.queries import RowQuery
from seshat_engine.dryrun.rows import MASK, ChangedRow, CleanedRow, RowPage, first_changed_row, rows_behind, sample_rows
from seshat_engine.dryrun.silver import silver_relation

__all__ = [
    "MASK",
    "ChangedRow",
    "CleanedRow",
    "RowPage",
    "RowQuery",
    "clear_cache",
    "dry_run",
    "first_changed_row",
    "rows_behind",
    "sample_rows",
    "silver_relation",
]
