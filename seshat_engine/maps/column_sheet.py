"""Writes and reads the column sheet: a spreadsheet with one row per source column. Every cell is text."""

import csv
import io
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import xlsxwriter

from seshat_engine.errors import InputError
from seshat_engine.maps import column_cells
from seshat_engine.maps.defaults import record_deviations
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.profile_facts import blank_rows
from seshat_engine.maps.sheet_merge import SheetMerge
from seshat_engine.maps.steps.personal import CLASSES, HANDLINGS
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import Profile
from seshat_engine.readers.files import FileSource
from seshat_engine.readers.inputs import InputFile, ReadOptions
from seshat_engine.readers.text import guess_warnings

SOURCE, STAMP = "Source column", "Downloaded from"
HEADER = (SOURCE, *column_cells.FIELDS, "Blank rows", "Distinct values", STAMP)  # the two counts are not read back

# A spreadsheet runs a CSV cell that starts with one of these. The quote is here so that escaping can be undone.
_ESCAPED = ("=", "+", "-", "@", "\t", "\r", "'")
_MAX_PROBLEMS = 10
_MAX_ROWS = 20_000


def _sheet_rows(profile: Profile, source_map: SourceMap, stamp: str) -> list[list[str]]:
    rows = [list(HEADER)]
    for name, row in column_cells.cells_of(source_map).items():
        stats = profile.by_name.get(name)
        is_measured = stats is not None and stats.distinct_values is not None
        counts = [str(blank_rows(stats)), str(stats.distinct_values)] if stats and is_measured else ["", ""]
        rows.append([name, *(row[field] for field in column_cells.FIELDS), *counts, stamp])
    return rows


def write_csv(profile: Profile, source_map: SourceMap, stamp: str = "") -> bytes:
    """`stamp` names the revision. It is on every row, so that it survives sorting and deleting rows."""
    file = io.StringIO()
    rows = _sheet_rows(profile, source_map, stamp)
    csv.writer(file).writerows([f"'{cell}" if cell.startswith(_ESCAPED) else cell for cell in row] for row in rows)
    return file.getvalue().encode("utf-8-sig")  # without a BOM, Excel reads it in the local code page


def write_xlsx(profile: Profile, source_map: SourceMap, stamp: str = "") -> bytes:
    file, rows = io.BytesIO(), _sheet_rows(profile, source_map, stamp)
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Columns")
        text, heading = book.add_format({"num_format": "@"}), book.add_format({"bold": True, "bottom": 1})
        for x, column in enumerate(zip(*rows, strict=True)):
            sheet.set_column(x, x, min(max(map(len, column)) + 3, 60), text)
            for y, cell in enumerate(column):
                sheet.write_string(y, x, cell, text if y else heading)
        for field, choices in ((column_cells.DECISION, HANDLINGS), (column_cells.PERSONAL, CLASSES)):
            x = HEADER.index(field)
            sheet.data_validation(1, x, len(rows), x, {"validate": "list", "source": list(choices)})
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(rows) - 1, len(HEADER) - 1)
    return file.getvalue()


def read_rows(file_name: str, content: bytes) -> tuple[list[list[str]], list[str]]:
    """Reads a column sheet or a rollup table as rows of text, header first, and warns of a guessed code page."""
    source = FileSource([(InputFile(file_name, lambda: io.BytesIO(content)), ReadOptions(keep_footer=True))])
    body: list[list[str]] = []
    for batch in source.small_batches():
        if len(body) + batch.num_rows > _MAX_ROWS:
            raise InputError(f"{file_name} has more than {_MAX_ROWS:,} rows. Check that it is the right file.")
        body += [[cell or "" for cell in row] for row in zip(*batch.to_pydict().values(), strict=True)]
    if source.info.kind != "excel":
        body = [[_unescaped(cell) for cell in row] for row in body]
    return [[column.name for column in source.info.columns], *body], guess_warnings(source.options_used[0].encoding)


@dataclass(frozen=True)
class AppliedSheet:
    source_map: SourceMap
    warnings: list[str]


def apply_sheet(
    profile: Profile,
    source_map: SourceMap,
    rows: Sequence[Sequence[str]],
    *,
    map_stamped: Callable[[str], SourceMap | None] = lambda stamp: None,
    taken_names: Collection[str] = (),
) -> AppliedSheet:
    """Applies the edited cells: all of them, or none. `map_stamped` finds the revision that a row came from."""
    wanted, problems = _cells_by_column(source_map, rows)
    merge = SheetMerge(source_map, map_stamped)
    edits = {name: merge.edited_cells(name, cells, cells.pop(STAMP, "").strip()) for name, cells in wanted.items()}
    draft = source_map.model_copy(deep=True)
    problems += [f"{name}: {why}" for name, why in column_cells.apply_cells(profile, draft, edits, taken_names).items()]
    if problems:
        more = [f"There are {len(problems) - _MAX_PROBLEMS:,} more."] if len(problems) > _MAX_PROBLEMS else []
        raise InputError(" ".join(["Nothing was changed.", *problems[:_MAX_PROBLEMS], *more]))
    if draft != source_map:
        record_deviations(profile, source_map, draft)
    known = {title.lower() for title in HEADER}
    unknown = [title for title in rows[0] if title.strip().lower() not in known]
    unread = [f"These columns are not a column sheet's, and were not read: {join_names(unknown)}."] if unknown else []
    return AppliedSheet(draft, [*merge.warnings, *unread])


def _cells_by_column(
    source_map: SourceMap, rows: Sequence[Sequence[str]]
) -> tuple[dict[str, dict[str, str]], list[str]]:
    """Each row's cells by source name, and the faults found. Rows and columns may be left out or reordered."""
    header, *body = rows or [[]]
    known = {field.lower(): field for field in (SOURCE, *column_cells.FIELDS, STAMP)}
    fields = [known.get(title.strip().lower()) for title in header]
    if SOURCE not in fields:
        raise InputError(f"The sheet has no column headed {SOURCE}. Start from a downloaded column sheet.")
    names = {column.source_name.strip(): column.source_name for column in source_map.columns}
    names |= {name: name for name in names.values()}
    wanted: dict[str, dict[str, str]] = {}
    problems = []
    for row in body:
        row_cells = {field: cell for field, cell in zip(fields, row, strict=False) if field}
        written = row_cells.pop(SOURCE, "")
        if (name := names.get(written) or names.get(written.strip())) and name not in wanted:
            wanted[name] = row_cells
        elif name or any(map(str.strip, row)):
            problems.append(f"{name} is listed twice." if name else f"The map has no column named “{written}”.")
    return wanted, problems


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_ESCAPED) else cell
