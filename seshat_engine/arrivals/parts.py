"""A table's rows by the delivery that brought them. `numbers` are those of the snapshot's deliveries, in order."""

from collections.abc import Collection, Sequence
from decimal import Decimal

import numpy as np

from seshat_engine.arrivals.mapped import MappedData
from seshat_engine.dryrun.evaluator import evaluating
from seshat_engine.dryrun.unpivoted import UnpivotedRows, mapped_rows
from seshat_engine.dryrun.vectors import Integers
from seshat_engine.maps.document import SourceMap
from seshat_engine.progress import SILENT
from seshat_engine.snapshot import SnapshotFile


def rows_before(snapshot: SnapshotFile, number: int) -> int:
    """How many source rows the earlier deliveries have."""
    return sum(part.row_count for part in snapshot.info.parts if part.delivery < number)


def delivery_of_rows(snapshot: SnapshotFile, source_map: SourceMap, numbers: Sequence[int]) -> Integers:
    """For each row that the map is about, its delivery's place among the numbers."""
    rows, parts = mapped_rows(snapshot, source_map.unpivot), snapshot.info.parts
    if len(numbers) == 1:  # its parts may have been stored before they had a number
        return np.zeros(rows.row_count, np.int64)
    places = np.repeat(np.searchsorted(numbers, [one.delivery for one in parts]), [one.row_count for one in parts])
    return places[rows.source_rows] if isinstance(rows, UnpivotedRows) else places


def delivery_totals(
    snapshot: SnapshotFile, source_map: SourceMap, numbers: Sequence[int], *, headline: str, masked: Collection[str]
) -> list[Decimal | None]:
    """The headline's total on each delivery's silver rows."""
    with evaluating(mapped_rows(snapshot, source_map.unpivot)) as data:
        mapped = MappedData(data, source_map, masked, SILENT)
        if (column := mapped.measures.get(headline)) is None:
            return [None] * len(numbers)
        places = delivery_of_rows(snapshot, source_map, numbers)[mapped.survivors]
        totals = mapped.units_by(headline, places, mapped.survivors, len(numbers))
        return [Decimal(f"{total}e-{column.rule.type.scale}") for total in totals]
