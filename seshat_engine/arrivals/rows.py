"""The rows behind a verdict's counts. They hold values, so they are shown and never stored."""

from collections.abc import Collection
from datetime import date

import numpy as np

from seshat_engine.arrivals.mapped import MappedData
from seshat_engine.arrivals.verdict import RowSet
from seshat_engine.dryrun.cache import temporary_cache
from seshat_engine.dryrun.evaluator import evaluating
from seshat_engine.dryrun.unpivoted import mapped_rows
from seshat_engine.maps.document import SourceMap
from seshat_engine.progress import SILENT
from seshat_engine.snapshot import SnapshotFile


def month_rows(snapshot: SnapshotFile, source_map: SourceMap, month: date, *, masked: Collection[str]) -> RowSet:
    """The silver rows of one of a verdict's months. `dryrun.rows.rows_at` shows a set's rows."""
    with temporary_cache(), evaluating(mapped_rows(snapshot, source_map.unpivot)) as data:
        mapped = MappedData(data, source_map, masked, SILENT)
        if mapped.days is None:
            return RowSet.of(mapped.dated)
        return RowSet.of(mapped.dated & (mapped.months == np.datetime64(month, "M").astype(np.int64)))
