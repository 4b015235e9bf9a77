"""A table of rows before and after cleaning."""

from dataclasses import dataclass

from seshat_engine.dryrun.rows import ColumnPair, RowPage


@dataclass(frozen=True)
class _Heading:
    source: str | None
    silver: str | None
    is_involved: bool


def grid(result: RowPage, shown: list[ColumnPair], involved: list[ColumnPair]) -> dict[str, object]:
    """The context of `_rows.html`."""
    headings = [_Heading(*pair, is_involved=pair in involved) for pair in shown]
    lines = [
        (row, [(one, row.before.get(one.source or ""), (row.after or {}).get(one.silver or "")) for one in headings])
        for row in result.rows
    ]
    return {"headings": headings, "lines": lines}
