"""Trying a map on every row of a snapshot."""

from apps.engine.maps.dryrun.cache import forget
from apps.engine.maps.dryrun.ledger import dry_run
from apps.engine.maps.dryrun.queries import RowQuery
from apps.engine.maps.dryrun.rows import MASK, ChangedRow, Row, RowPage, first_changed_row, rows_behind, sample_rows
from apps.engine.maps.dryrun.silver import dimension_relation, silver_relation

__all__ = [
    "MASK",
    "ChangedRow",
    "Row",
    "RowPage",
    "RowQuery",
    "dimension_relation",
    "dry_run",
    "first_changed_row",
    "forget",
    "rows_behind",
    "sample_rows",
    "silver_relation",
]
