"""Recognises columns by their rows, when the same rows arrive under other names or in other places."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from seshat_engine.snapshot import SnapshotFile

_ROWS = 100

_Rows = list[list[str | None]]


def same_columns(before: SnapshotFile, after: SnapshotFile) -> dict[str, list[str]]:
    """For each column, the earlier ones that start with the same cells. Empty unless the rows are the same."""
    old, new = _first_rows(before), _first_rows(after)
    if not old or not new:
        return {}
    # Another header row moves every row up or down, so line the two up on a row that both have.
    anchor = min(len(old), len(new)) // 2
    cells = set(new[anchor])
    twin = max(range(len(old)), key=lambda row: (len(cells.intersection(old[row])), -abs(row - anchor)))
    old, new = old[max(twin - anchor, 0) :], new[max(anchor - twin, 0) :]
    earlier = defaultdict(list)
    for name, column in zip(before.positions, zip(*old[: len(new)], strict=True), strict=True):
        earlier[column].append(name)
    columns = zip(after.positions, zip(*new[: len(old)], strict=True), strict=True)
    varied = {name: column for name, column in columns if len(set(column)) > 1}
    found = {name: earlier[column] for name, column in varied.items() if column in earlier}
    return found if 2 * len(found) > len(varied) else {}


def quoting_names(
    before: SnapshotFile, columns: Collection[str], names: Sequence[str], same: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, str]]:
    """Each of `names` that is an early cell of one of `columns`, or that cell's whole row, with the column.

    `same` comes from `same_columns`. It tells a short cell, such as a number, from a name that only equals it.
    """
    for row in _first_rows(before) if names else ():
        cells = {
            column: cell.strip() for column, cell in zip(before.positions, row, strict=True) if cell and cell.strip()
        }
        for name in names:
            is_whole_row = len(cells) > 1 and all(cell in name for cell in cells.values())
            quoted = cells if is_whole_row else [one for one in same.get(name, ()) if cells.get(one) == name]
            yield from ((name, column) for column in quoted if column in columns)


def _first_rows(snapshot: SnapshotFile) -> _Rows:
    with snapshot.open() as file:
        batch = next(file.iter_batches(_ROWS), None)
    return [list(row) for row in zip(*batch.to_pydict().values(), strict=True)] if batch else []
