"""Judges new data against the earlier data, by one map."""

from collections.abc import Collection
from contextlib import ExitStack

from seshat_engine.arrivals import amounts, blockers, history, labels, layout, members, shares, swaps, volume
from seshat_engine.arrivals.arrival import Arrival
from seshat_engine.arrivals.mapped import MappedData
from seshat_engine.arrivals.months import month_figures
from seshat_engine.arrivals.overlap import OverlapCheck
from seshat_engine.arrivals.verdict import DataFinding, DataVerdict, FindingKind, RowSet
from seshat_engine.dryrun.evaluator import evaluating
from seshat_engine.dryrun.unpivoted import mapped_rows
from seshat_engine.maps.document import SourceMap
from seshat_engine.progress import SILENT, Progress
from seshat_engine.snapshot import SnapshotFile

_STAGE = "Judging the new data"
# A finding of the first kind says all that one of the others would say of the same column.
_ECHOES: dict[FindingKind, set[FindingKind]] = {
    "column_gone": {"column_blank", "missing", "filled"},
    "columns_swapped": {"scale", "outliers", "sign", "zeros", "new_values", "respelled"},
    "scale": {"outliers"},
}
_CHECKS = (layout, blockers, shares, swaps, amounts, labels, volume, history, members)


def judge(
    before: SnapshotFile | None,
    after: SnapshotFile,
    source_map: SourceMap,
    *,
    masked: Collection[str] = (),
    headline: str = "",
    added_from: int | None = None,
    progress: Progress = SILENT,
) -> DataVerdict:
    """A map that does not fit the new data gives findings, not an error. Nothing is told of a `masked` column's values.

    The source rows of `after` from `added_from` on are the delivery's. Without it, the new rows are those that
    `before` lacks.
    """
    with ExitStack() as resources:

        def mapped(snapshot: SnapshotFile) -> MappedData:
            data = resources.enter_context(evaluating(mapped_rows(snapshot, source_map.unpivot), progress))
            return MappedData(data, source_map, masked, progress)

        return _verdict(Arrival(mapped(before) if before else None, mapped(after), headline, added_from), progress)


def _verdict(arrival: Arrival, progress: Progress) -> DataVerdict:
    before, after, headline = arrival.before, arrival.after, arrival.headline
    overlap = OverlapCheck(arrival)
    findings: list[DataFinding] = []
    for done, check in enumerate(_CHECKS):
        progress.report(_STAGE, done, len(_CHECKS))
        findings += check.findings(arrival)
    findings += overlap.findings()
    if arrival.added_from is None:
        source_rows = after.source_rows_of(arrival.added)
    else:
        source_rows = max(after.landed.row_count - arrival.added_from, 0)
    return DataVerdict(
        before=before.figures(headline) if before else None,
        after=after.figures(headline),
        added=after.figures(headline, arrival.added, source_rows),
        added_rows=RowSet.of(arrival.added) if arrival.added.any() else None,
        overlap=overlap.figures(),
        months=month_figures(arrival),
    ).with_findings(_without_echoes(findings))


def _without_echoes(findings: list[DataFinding]) -> list[DataFinding]:
    alarms = (one for one in findings if one.level != "note")
    said = {(kind, name) for one in alarms for kind in _ECHOES.get(one.kind, ()) for name in one.columns}
    return [one for one in findings if not any((one.kind, name) in said for name in one.columns)]
