"""Both totals of an amount that repeats on an order's lines, over the rows that a map keeps."""

from collections.abc import Collection
from decimal import Decimal

import numpy as np

from seshat_engine.dryrun import counts
from seshat_engine.dryrun.arithmetic import total
from seshat_engine.dryrun.evaluator import evaluating
from seshat_engine.dryrun.joined import plan_for
from seshat_engine.dryrun.unpivoted import mapped_rows
from seshat_engine.dryrun.vectors import Mark
from seshat_engine.maps import rules
from seshat_engine.maps.document import SourceMap
from seshat_engine.profile.model import RepeatedAmount
from seshat_engine.profile.repeated_amounts import one_row_each
from seshat_engine.record import Record
from seshat_engine.snapshot import SnapshotFile


class BothTotals(Record):
    on_every_row: Decimal
    once: Decimal


def both_totals(
    snapshot: SnapshotFile, source_map: SourceMap, found: RepeatedAmount, masked: Collection[str]
) -> BothTotals | None:
    """None unless the map keeps the amount as a number that anyone may see."""
    snapshot = mapped_rows(snapshot, source_map.unpivot)
    plan, _ = plan_for(snapshot, source_map, masked=masked)
    kept = {column.source: column.rule for column in plan.columns if not column.is_derived}
    amount = kept.get(found.column)
    if amount is None or not amount.type.is_number or amount.sources & set(masked):
        return None
    key = tuple(kept.get(name) or rules.Cleaned(rules.Text(name)) for name in found.per)
    with evaluating(snapshot) as data:
        vector, filters = data.vector(amount), counts.filters_of(plan)
        has_amount = data.survivors(filters) & ~vector.rows(Mark.NULL)
        has_entity = ~np.logical_or.reduce([data.vector(part).rows(Mark.NULL | Mark.SENTINEL) for part in key])
        rows = np.flatnonzero(has_amount & has_entity)
        once = rows[one_row_each(data.groups(key).ids[rows], data.groups((amount,)).ids[rows])]
        counted = np.append(once, np.flatnonzero(has_amount & ~has_entity))
        weights = np.bincount(vector.codes[counted], minlength=len(vector.values))
        return BothTotals(
            on_every_row=counts.totals(data, amount, filters).after, once=total(vector.values, weights, amount.type)
        )
