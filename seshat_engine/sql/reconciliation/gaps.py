"""Finds the gaps in the counts and totals that a reconciliation has read."""

from collections.abc import Iterator, Sequence

from seshat_engine.plurals import counted
from seshat_engine.sql.reconciliation.model import AmountTolerance, WarehouseGap, Window


def window_gaps(windows: Sequence[Window], tolerance: AmountTolerance) -> list[WarehouseGap]:
    gaps = [gap for window in windows for gap in (*_row_gaps(window), *_total_gaps(window, tolerance))]
    if not any(window.accepted for window in windows):
        why = (
            "The map accepts none of the source's rows" if any(one.source for one in windows) else "The source is empty"
        )
        gaps.insert(0, WarehouseGap(check="rows", message=f"{why}, so nothing was shown to agree."))
    return gaps


def widening_gaps(windows: Sequence[Window], in_force: AmountTolerance, asked: AmountTolerance) -> list[WarehouseGap]:
    """A wider tolerance that would close a gap is a gap itself, so that it takes the same two people."""
    closed = len(window_gaps(windows, in_force)) - len(window_gaps(windows, asked))
    message = (
        f"A tolerance of {asked.amount:,f} was asked for after a gap was known, and would close "
        f"{counted(closed, 'gap')}. Accepting this run puts it in the place of {in_force.amount:,f}."
    )
    return [WarehouseGap(check="tolerance", message=message)] if closed else []


def _row_gaps(window: Window) -> Iterator[WarehouseGap]:
    at = window.label
    if misfits := window.source - window.accepted - window.rejected:
        message = f"The map neither accepts nor rejects {counted(misfits, 'source row')}: a value does not fit."
        yield WarehouseGap(check="rows", window=at, message=message)
    for layer, rows, origin, differences in (
        ("Silver", window.silver, "the source", window.in_silver),
        ("Gold", window.gold, "silver", window.in_gold),
    ):
        if rows not in (None, window.accepted):
            message = f"{layer} has {counted(rows or 0)}, and the map accepts {window.accepted:,}."
            yield WarehouseGap(check="rows", window=at, message=message)
        if differences.missing:
            yield WarehouseGap(
                check="keys", window=at, message=f"{layer} lacks {counted(differences.missing)} of {origin}."
            )
        if differences.unexpected:
            message = f"{layer} has {counted(differences.unexpected)} that {origin} does not give."
            yield WarehouseGap(check="keys", window=at, message=message)
        if differences.changed:
            message = f"{layer} differs from {origin} in the values of {counted(differences.changed)}."
            yield WarehouseGap(check="checksums", window=at, message=message)


def _total_gaps(window: Window, tolerance: AmountTolerance) -> Iterator[WarehouseGap]:
    for measure, total in window.totals.items():
        if total.difference > (allowed := total.allowance(tolerance)):
            limit = f"The tolerance covers {allowed:,f}." if allowed else "It must be exact."
            message = f"Row by row, {measure} is off by {total.difference:,f}. {limit}"
            yield WarehouseGap(check="totals", window=window.label, message=message)
