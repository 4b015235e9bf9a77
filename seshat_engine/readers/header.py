"""Finds a file's header row and derives the column names from it."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from seshat_engine import limits
from seshat_engine.readers.grid import FileRow
from seshat_engine.values import WHITESPACE

ROWS_JUDGED = 200
_ROWS_FOR_KINDS = 20
_MOST_TITLE_ROWS, _MOST_CAPTION_ROWS = 50, 8
PLACEHOLDER = re.compile(r"n/?a|nan|null|none|error|unknown|missing|tbd|[-?.]+|#.+[!?A]", re.IGNORECASE)
_NUMBER = re.compile(r"[-+(]?[$€£]? ?[0-9][0-9.,' \u00a0]*[$€£%)]?")
_DATE = re.compile(r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}([ T][0-9].*)?")
_EMAIL = re.compile(r"[\w.%+-]{1,64}@[\w-]+(\.[\w-]+)+")
_TITLE = re.compile(r"\S+ \S+ \S|: |:$| (19|20)[0-9]{2}\b| (?i:list|report|export)$")
_SIZE = re.compile(r"[0-9]{1,4}([.,]5)?")
_YEAR = re.compile(r"(19|20)[0-9]{2}")
_UNIT = re.compile(
    r"[$€£¥%#]|\([^0-9()]{1,12}\)|\[[^0-9\[\]]{1,12}\]|USD|EUR|GBP|CHF|JPY|CAD|AUD|EGP|SAR|AED|INR"
    r"|(?i:pcs|pieces|units?|each|ea|kg|g|lbs?|oz|t|l|ml|m|cm|mm|km|s|min|h|days)"
)


@dataclass(frozen=True)
class Header:
    rows: list[FileRow]  # none, if the file has no header
    labels: list[str]
    units_line: int
    kinds: list[str | None]  # what each column holds in the first rows
    table_above: int  # the line of another table's header among the titles, or 0
    warnings: list[str]

    @property
    def line(self) -> int:
        return self.rows[0].line if self.rows else 0

    @cached_property
    def last_line(self) -> int:
        return self.units_line or (self.rows[-1].line if self.rows else 0)


def read_header(sample: Sequence[FileRow], line: int | None, height: int | None) -> Header:
    """Finds the header among a file's first non-empty rows. If its `line` is given, the sample starts there."""
    first = sample[0] if line else find_header(sample)
    start, table_above = sample.index(first), 0
    if line is None and (upper := _table_among(sample[:start])):
        if len(upper) >= len(sample) - start:
            first, start = upper[0], sample.index(upper[0])
        else:
            table_above = upper[0].line
    if line is None and height != 1:
        if start and _is_upper_header(sample[start - 1], first, sample[start + 1 :]):
            start, height = start - 1, height or 2
        elif start + 1 < len(sample) and _is_upper_header(first, sample[start + 1], sample[start + 2 :]):
            height = height or 2
    has_none = line == 0 or (line is None and height is None and _is_data(first, sample[start + 1 :]))
    end = start if has_none else start + (height or 1)
    rows, body = list(sample[start:end]), sample[end:]
    labels = _joined(rows) if rows else [""] * len(first.cells)
    units_line = body[0].line if rows and body and _is_units(body[0], body[1:]) else 0
    # Rows after a gap may belong to another table.
    judged = body[bool(units_line) :][:_ROWS_FOR_KINDS]
    gap = next(
        (count for count, (above, row) in enumerate(pairwise(judged), 1) if count > 1 and not row.follows(above)), None
    )
    kinds = [_usual_kind(judged[:gap], position) for position in range(len(labels))]
    warnings = []
    if height is None and rows and body and not units_line and _may_be_lower_header(first, body[0], body[1:]):
        warnings.append(
            f"Kept line {body[0].line} as data, though it has words above numbers or dates. "
            "If it is the header's second row, set the rows in the header to 2."
        )
    if line is None and rows and _is_scale(rows[-1], body) and not any(map(_YEAR.fullmatch, rows[-1].filled)):
        warnings.append(
            f"The rising numbers in line {rows[-1].line} were read as column names, such as sizes. If that line is "
            + ("data, set the rows in the header to 1." if len(rows) > 1 else "data, set the header row to 0.")
        )
    return Header(rows, labels, units_line, kinds, table_above, warnings)


def _table_among(titles: Sequence[FileRow]) -> list[FileRow]:
    """The first table among supposed titles. A narrow table above a wider one passes for titles."""
    for position, row in enumerate(titles):
        rows = [
            row,
            *(below for _, below in takewhile(lambda pair: pair[1].follows(pair[0]), pairwise(titles[position:]))),
        ]
        if len(row.filled) > 1 and len(rows) > 2 and not _is_caption(row) and _is_above_values(row, rows[1:]):
            return rows
    return []


def signs_of_table(row: FileRow, below: FileRow, header: Header) -> int:
    """How much says that a row among the data is another table's header. One sign may be a word for an amount."""
    names = row.filled
    if len(names) < 2 or len(set(names)) < len(names) or not _reads_as_names(row):
        return 0
    if any(map(PLACEHOLDER.fullmatch, names)) or _reads_as_names(below):
        return 0
    if below.filled_positions[-1] > row.filled_positions[-1]:
        return 0
    signs = 0
    for position in row.filled_positions:
        before = header.kinds[position] if position < len(header.kinds) else None
        now = _kind(below.at(position))
        if _kind(row.at(position)) == "text" and below.at(position) and {before, now} & {"number", "date"}:
            signs += 1 if before == now else 2
    is_known = not {name.lower() for name in names}.isdisjoint(map(str.lower, header.labels))
    return signs + is_known if signs else 0


def _is_upper_header(upper: FileRow, lower: FileRow, body: Sequence[FileRow]) -> bool:
    """Whether two rows name the columns together, as `January` does over `Units` and `Sales`. Neither can alone."""
    if not (over_values := _names_over_values(upper, lower, body)):
        return False
    gaps = [one for one in lower.filled_positions if not upper.at(one)]
    if gaps in ([], [0]) and len(set(upper.filled)) == len(upper.filled):  # an index column may go unnamed
        return bool(gaps) and len(set(over_values)) < len(over_values) and all(one[0].isalpha() for one in over_values)
    lacks_name = len(upper.cells) == len(lower.cells) and any(not lower.at(one) for one in upper.filled_positions)
    return lacks_name or len(set(lower.filled)) < len(lower.filled)


def _names_over_values(upper: FileRow, lower: FileRow, body: Sequence[FileRow]) -> list[str]:
    """The lower row's cells above numbers or dates, if it could be the second row of a header."""
    if not body or not lower.follows(upper) or upper.filled_positions == [0] or upper.filled[0].endswith(":"):
        return []
    if any(map(PLACEHOLDER.fullmatch, lower.filled)) or not (_reads_as_names(lower) or _is_scale(lower, body)):
        return []
    kinds = {one: _usual_kind(body[:_ROWS_FOR_KINDS], one) for one in lower.filled_positions}
    over_values = [lower.at(one) for one, kind in kinds.items() if kind in ("number", "date")]
    names = [name for name in _joined([upper, lower]) if name]
    return over_values if len(over_values) > 1 and len(set(names)) == len(names) else []


def _may_be_lower_header(header: FileRow, row: FileRow, body: Sequence[FileRow]) -> bool:
    """`Sold` under `Units` looks just like `free` under `Price`, so such a row stays data."""
    return (
        all(_kind(one) == "text" for one in row.filled)
        and row.filled != header.filled
        and bool(_names_over_values(header, row, body))
        and not any(map(_reads_as_names, body))
    )


def _joined(rows: Sequence[FileRow]) -> list[str]:
    """Each column's cells, joined with a space. An upper cell also stands over the blank ones to its right."""
    *uppers, lowest = rows
    width = max(len(row.cells) for row in rows)
    parts = [[lowest.at(position)] for position in range(width)]
    for upper in reversed(uppers):
        below = [" ".join(one).strip() for one in parts]
        uses, spanning = Counter(filter(None, below)), ""
        has_repeats = len(uses) < uses.total()
        for position, name in enumerate(below):
            if own := upper.at(position):
                spanning = own if name else ""
            elif has_repeats and uses[name] < 2:
                spanning = ""
            if (text := own or (spanning if name else "")) != parts[position][0]:
                parts[position].insert(0, text)
    return [" ".join(filter(None, one)) for one in parts]


def _is_scale(row: FileRow, below: Sequence[FileRow]) -> bool:
    """Whether a row's numbers name columns, as sizes do: they rise in even steps, or lie outside the values below."""

    def numbers(one: FileRow) -> list[float]:
        return [
            float(text.replace(",", ".")) if _SIZE.fullmatch(text := one.at(place)) else math.nan for place in places
        ]

    def rises(values: Sequence[float]) -> bool:
        return all(earlier < later for earlier, later in pairwise(values))

    places = [position for position in row.filled_positions if _kind(row.at(position)) != "text"]
    scale, others = numbers(row), [numbers(one) for one in below]
    if len(scale) < 3 or not rises(scale):  # half of all pairs rise
        return False
    is_even = len(scale) > 3 and len({round(later - earlier, 6) for earlier, later in pairwise(scale)}) == 1
    is_outside = len(others) > 1 and not any(2 * value > scale[0] for one in others for value in one)
    return is_outside or ((is_even or len(scale) > 5) and 2 * sum(map(rises, others)) <= len(others))


def find_header(rows: Sequence[FileRow]) -> FileRow:
    """The first of these non-empty rows that is not a title."""
    if _is_one_column(rows):
        return _single_column_header(rows)
    width = statistics.median_high(len(row.filled) for row in rows if len(row.filled) > 1)
    candidates = range(min(len(rows), _MOST_TITLE_ROWS + 1))
    position = next((one for one in candidates if not _is_title(rows[one], rows[one + 1 :], width)), 0)
    if position and not _reads_as_names(rows[position]):
        above = rows[position - 1]
        if len(above.filled) >= min(2, width / 2) and _reads_as_names(above):
            return above  # a header with gaps, not a title
    return rows[position]


def _is_data(first: FileRow, below: Sequence[FileRow]) -> bool:
    """Whether a supposed header is only the first row: it has values of the same kinds as the rows below."""
    if not below or _reads_as_names(first) or _is_scale(first, below):
        return False
    filled = first.filled_positions
    values = [first.at(position) for position in filled if _kind(first.at(position)) != "text"]
    if all(map(_YEAR.fullmatch, values)) and not any(map(_YEAR.fullmatch, below[0].filled)):
        return False
    return all(_usual_kind(below, position) in (None, _kind(first.at(position))) for position in filled)


def _is_units(row: FileRow, below: Sequence[FileRow]) -> bool:
    """Whether the row under a header only underlines it, or gives units for its columns of numbers."""
    if len(row.filled) > 1 and all(re.fullmatch("[-=]+", text) for text in row.filled):
        return True
    units = [position for position in range(len(row.cells)) if row.at(position).strip("-")]
    return (
        bool(units)
        and len(row.cells) > 1
        and all(_UNIT.fullmatch(row.at(one)) and _usual_kind(below, one) == "number" for one in units)
    )


def is_number(text: str) -> bool:
    return _kind(text) == "number"


def is_email(text: str) -> bool:
    return _kind(text) == "e-mail"


def column_names(header: Sequence[str]) -> list[str]:
    """Unique, trimmed names. An unnamed third column becomes `column_3`; a second `qty` becomes `qty_2`."""
    limits.CELL_BYTES.check(max(map(len, header), default=0), "A cell in the header")
    written = list(map(_shortened, header))
    reserved = set(written)
    names: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for position, text in enumerate(written, 1):
        name = stem = text or f"column_{position}"
        while name in names or (name != text and name in reserved):
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{stem}_{repeats[stem]}"
        names[name] = None
    return list(names)


def renaming_notices(names: Sequence[str], header: Sequence[str]) -> list[str]:
    renamed = [name for name, cell in zip(names, header, strict=True) if name != _shortened(cell)]
    notices = [f"Empty or repeated headers were given names: {', '.join(renamed)}."] if renamed else []
    if any(len(cell.strip(WHITESPACE)) > limits.LONGEST_NAME for cell in header):
        notices.append(f"Long headers were cut to {limits.LONGEST_NAME} characters.")
    return notices


def _shortened(cell: str) -> str:
    return cell.strip(WHITESPACE)[: limits.LONGEST_NAME].rstrip(WHITESPACE)


def _is_one_column(rows: Sequence[FileRow]) -> bool:
    """Whether the file has a single column, even if a comma splits some values, such as `Lee, Ann`."""
    wide = [position for position, row in enumerate(rows) if len(row.filled) > 1]
    if not wide or wide[0] > _MOST_TITLE_ROWS or len(wide) * 2 < len(rows) - wide[0]:
        return True
    first, *below = rows[wide[0] :]
    if not wide[0] or len(first.filled) > 2 or _is_above_values(first, below):
        return False
    return first.follows(rows[wide[0] - 1]) and (
        len(wide) == 1 or all(rows[one].cells[1].startswith(" ") for one in wide)
    )


def _single_column_header(rows: Sequence[FileRow]) -> FileRow:
    """Finds a one-column file's header. Skipping a title takes two of three signs: wording, a gap, values below."""
    for position, row in enumerate(rows[1 : min(len(rows) - 1, _MOST_CAPTION_ROWS)], 1):
        above, body = rows[position - 1], rows[position + 1 :]
        if " " not in above.filled[0]:
            break
        if _TITLE.search(row.filled[0]) or re.search("[0-9]", row.filled[0]) or len(row.filled) > 1:
            continue
        is_worded = all(_TITLE.search(one.filled[0]) for one in rows[:position])
        is_apart = not row.follows(above) and all(later.follows(earlier) for earlier, later in pairwise([row, *body]))
        if is_worded + is_apart + _is_above_values(row, body) >= 2 and not PLACEHOLDER.fullmatch(row.filled[0]):
            return row
    return rows[0]


def _is_title(row: FileRow, below: Sequence[FileRow], width: int) -> bool:
    count, is_caption = len(row.filled), _is_caption(row)
    if count == 1 or (is_caption and count == 2 < width):
        return True
    if count == width - 1 == len(row.cells) - 1 and not row.at(0):
        return False  # a header that leaves its index column unnamed
    # It could be the header, so it yields only to a better one: a full row of names, after a gap or above values.
    for between, better in enumerate(below[:_MOST_TITLE_ROWS]):
        if len(better.filled) < width:
            continue
        body = below[between + 1 :]
        is_after_gap = not better.follows([row, *below][between]) and bool(body) and body[0].follows(better)
        is_enough = any if is_caption or count < width else all
        if _reads_as_names(better) and is_enough([is_after_gap, _is_above_values(better, body)]):
            return True
        if (
            count < width
            or width > 2
            or between > _MOST_CAPTION_ROWS
            or not (_reads_as_names(better) or _is_caption(better))
        ):
            return False  # only in a table of two columns can further captions be as wide as the header
    return False


def _is_caption(row: FileRow) -> bool:
    """Such as `Store:, North` or `Printed, 2024-03-01`."""
    first, *others = row.filled
    return first.endswith(":") or first.startswith("# ") or (len(others) == 1 and _kind(others[0]) == "date")


def _is_above_values(row: FileRow, body: Sequence[FileRow]) -> bool:
    """Whether the row is names above numbers or dates, and not data with placeholders in those columns."""
    if not _reads_as_names(row) or any(map(PLACEHOLDER.fullmatch, row.filled)):
        return False
    return any(_usual_kind(body, position) in ("number", "date") for position in row.filled_positions)


def _reads_as_names(row: FileRow) -> bool:
    """Whether the cells could be column names: text, or the years or period numbers of a cross table."""
    values = [cell for cell in row.filled if _kind(cell) != "text"]
    if not values or len(values) == len(row.cells):
        return not values
    if len(values) > 1 and all(map(_YEAR.fullmatch, values)):
        return True
    return len(values) > 2 and any(values == list(map(str, range(start, start + len(values)))) for start in (0, 1))


def _usual_kind(rows: Sequence[FileRow], position: int) -> str | None:
    kinds = [_kind(text) for row in rows if (text := row.at(position))]
    return statistics.mode(kinds) if kinds else None


def _kind(text: str) -> str:
    if _EMAIL.fullmatch(text):  # as a column's name it could never be masked
        return "e-mail"
    return "date" if _DATE.fullmatch(text) else "number" if _NUMBER.fullmatch(text) else "text"
