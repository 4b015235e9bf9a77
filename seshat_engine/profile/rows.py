"""The rows behind a count. They are chosen by the same code that made the count."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from seshat_engine.errors import InputError
from seshat_engine.profile import keys, returns
from seshat_engine.profile.coded import BLANK, Ints, Mask, read_coded
from seshat_engine.profile.columns import MeasuredColumn, top_codes
from seshat_engine.profile.copies import differing_rows
from seshat_engine.profile.dependencies import violating_rows
from seshat_engine.profile.distribution import Distribution
from seshat_engine.profile.far_dates import stray_values
from seshat_engine.profile.identities import breaking_rows
from seshat_engine.profile.measure import measure_columns
from seshat_engine.profile.model import Profile
from seshat_engine.profile.parallel import worker_pool
from seshat_engine.profile.query import RowsKind, RowsQuery
from seshat_engine.profile.text_patterns import TextPatterns
from seshat_engine.progress import SILENT
from seshat_engine.record import Record
from seshat_engine.snapshot import SnapshotFile

# These show only that a value is absent or badly written. Any other query would reveal what a masked column
# holds: which rows share a value, or where it lies in the range.
_ALLOWED_WHEN_MASKED = frozenset(
    {"missing", "blank", "key_missing", "placeholder", "whitespace", "case_variants", "mojibake", "misfits"}
    | {"key_repeats", "dependency"}  # rows of one unnamed person, shown together
)
_NO_SUCH_COUNT = "The profile has no such count. Open it again from the profile."


class SourceRow(Record):
    number: int  # from 1, in source order
    cells: list[str | None]  # as landed; None for NULL and for a masked column


class SourceRows(Record):
    total: int
    offset: int
    columns: list[str]
    masked: list[str]
    involved: list[str]  # the columns that the count is about
    rows: list[SourceRow]


def rows_behind(
    snapshot: SnapshotFile,
    profile: Profile,
    query: RowsQuery,
    *,
    masked: Collection[str],
    limit: int = 50,
    offset: int = 0,
) -> SourceRows:
    names = [column.name for column in snapshot.info.columns]
    if not all(0 <= position < len(names) for position in query.columns):
        raise InputError(_NO_SUCH_COUNT)
    involved = [names[position] for position in query.columns]
    if query.kind not in _ALLOWED_WHEN_MASKED and any(name in masked for name in involved):
        raise InputError("These rows would tell what a masked column holds. Governance can reveal it.")
    try:
        chosen = _matching_rows(snapshot, profile, query)
    except (LookupError, ValueError) as error:  # a rank or a number of columns that the count does not have
        raise InputError(_NO_SUCH_COUNT) from error
    return page_of_rows(snapshot, chosen, involved, masked=masked, limit=limit, offset=offset)


def page_of_rows(
    snapshot: SnapshotFile, chosen: Ints, involved: list[str], *, masked: Collection[str], limit: int, offset: int
) -> SourceRows:
    """Some of the `chosen` rows, which are counted from 0. A masked column is not read."""
    names = [column.name for column in snapshot.info.columns]
    offset = max(offset, 0)
    page: list[int] = chosen[offset : offset + max(limit, 0)].tolist()
    shown = [position for position, name in enumerate(names) if name not in masked]
    cells = [dict(zip(shown, row, strict=True)) for row in snapshot.rows(page, shown)]
    return SourceRows(
        total=len(chosen),
        offset=offset,
        columns=names,
        masked=[name for name in names if name in masked],
        involved=involved,
        rows=[
            SourceRow(number=row + 1, cells=[found.get(position) for position in range(len(names))])
            for row, found in zip(page, cells, strict=True)
        ],
    )


def _matching_rows(snapshot: SnapshotFile, profile: Profile, query: RowsQuery) -> Ints:
    if query.kind == "all":
        return np.arange(snapshot.row_count)
    if query.kind in ("duplicates", "alike"):
        ignored = profile.bookkeeping_columns if query.kind == "alike" else []
        compared = [position for name, position in snapshot.positions.items() if name not in ignored]
        rows, group = keys.duplicates([read_coded(snapshot, position) for position in compared])
        return rows[np.argsort(group, kind="stable")]
    if query.kind in ("key_repeats", "key_missing", "dependency", "near_copy"):
        return _across_columns(snapshot, query)
    if query.kind == "identity":
        columns = _measured(snapshot, query.columns)
        names = [column.name for column in columns]
        identities = [one for one in profile.identities if one.columns == names]
        return np.flatnonzero(breaking_rows(identities[query.rank or 0], columns))
    (column,) = _measured(snapshot, query.columns)
    if query.kind in ("returns", "marked_not_negative", "negative_not_marked"):
        return np.flatnonzero(_returns(snapshot, profile, column, query.kind))
    coded = column.coded
    if query.kind in ("missing", "whitespace"):
        raw = coded.is_missing if query.kind == "missing" else TextPatterns(coded).hidden_whitespace()
        return np.flatnonzero(raw[coded.raw_codes])
    return np.flatnonzero(_matching_values(column, query)[coded.codes])


def _measured(snapshot: SnapshotFile, positions: Sequence[int]) -> list[MeasuredColumn]:
    with worker_pool(snapshot.row_count, SILENT) as workers:
        return measure_columns(snapshot, positions, workers)


def _across_columns(snapshot: SnapshotFile, query: RowsQuery) -> Ints:
    first, *others = parts = [read_coded(snapshot, position) for position in query.columns]
    if query.kind == "key_missing":
        return np.flatnonzero(np.logical_or.reduce([part.codes == BLANK for part in parts]))
    if query.kind == "key_repeats":
        group = keys.combine_codes([part.codes for part in parts])
        rows = np.flatnonzero(keys.repeated(group))
        return rows[np.argsort(group[rows], kind="stable")]
    (second,) = others
    if query.kind == "near_copy":
        return np.flatnonzero(differing_rows(first, second))
    rows = np.flatnonzero(violating_rows(first, second))
    # Within a value, one row of each dependent value comes first, so the disagreement shows on the first page.
    is_repeat = np.ones(len(rows), bool)
    is_repeat[np.unique(keys.combine_codes([first.codes[rows], second.codes[rows]]), return_index=True)[1]] = False
    return rows[np.lexsort((first.codes[rows], is_repeat))]


def _returns(snapshot: SnapshotFile, profile: Profile, column: MeasuredColumn, kind: RowsKind) -> Mask:
    candidate = {one.column: one for one in profile.returns_candidates}[column.name]
    marked = returns.marked_rows(column.coded, candidate.test, candidate.markers)
    if kind == "returns":
        return marked
    (sign,) = _measured(snapshot, [snapshot.positions[candidate.sign_column or ""]])
    negative = returns.negative_rows(sign)
    return marked & ~negative if kind == "marked_not_negative" else negative & ~marked


def _matching_values(column: MeasuredColumn, query: RowsQuery) -> Mask:
    coded, parsed, texts = column.coded, column.parsed, TextPatterns(column.coded)
    codes, rank = np.arange(len(coded.values)), query.rank or 0
    choices: dict[RowsKind, Callable[[], Mask]] = {
        "blank": lambda: codes == BLANK,
        "top_value": lambda: codes == top_codes(coded)[rank],
        "shape": lambda: texts.with_common_shape(rank),
        "placeholder": lambda: coded.is_placeholder if query.rank is None else codes == coded.placeholder_codes[rank],
        "misfits": lambda: column.misfits,
        "case_variants": texts.case_variants,
        "mojibake": texts.mojibake,
        "leading_zeros": texts.leading_zeros,
    }
    if parsed:
        choices |= {
            "bin": lambda: Distribution(coded, parsed).in_bin(rank),
            "negative": lambda: parsed.points < 0,
            "outliers": Distribution(coded, parsed).outliers,
        }
    if dates := column.dates:
        choices["far_dates"] = lambda: stray_values(dates)
    return choices[query.kind]()
