"""The type to propose for a column, judged on all its values."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from seshat_engine.profile import vocabulary
from seshat_engine.profile.coded import CodedColumn, Mask, matching
from seshat_engine.profile.dates import likely_date_formats, parse_dates, without_unlikely_years
from seshat_engine.profile.model import MEASURES
from seshat_engine.profile.names import ColumnName
from seshat_engine.profile.numbers import likely_number_formats, parse_numbers, type_for_all
from seshat_engine.profile.parsed import NEARLY_ALL, ParsedColumn
from seshat_engine.profile.text_patterns import TextPatterns
from seshat_engine.values import FALSE_TEXTS, PLAIN_NUMBER, TRUE_TEXTS

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

CellOrigin = Literal["text", "workbook", "numbers"]  # what a file held, before it landed as text

_NUMBER_TYPES = frozenset({"smallint", "integer", "bigint", "numeric", "real", "double precision"})
_TYPED_ROLES = MEASURES | {"date"}
_OTHER_DIGITS = "[０-９٠-٩۰-۹०-९]"
_SERIAL_DAYS = 20_000, 75_000  # from 1954 to 2105
_SERIAL_NOTE = "Its values look like a spreadsheet's day numbers. Format the cells as dates and save the file again."
_ROUNDED_CODE = r"^9[.,]9+A\+99$"  # 4.00638E+12
_COMPACT_DATE = "^(19|20)[0-9]{2}(0[1-9]|1[0-2])[0-3][0-9]$"
_FRACTION = "^-?0?[.,][0-9]*[1-9][0-9]*$"


@dataclass(frozen=True)
class TypeProposal:
    facts: dict[str, Any] = field(default_factory=dict)  # fields of `ColumnProfile`
    parsed: ParsedColumn | None = None  # the one reading that fits all or nearly all rows
    fits: Mask | None = None  # per value, where it was read as a number or a date
    either: ParsedColumn | None = None  # one of several readings, for what they agree on
    is_code: bool = False  # digits that are an identifier, not a quantity


def propose_type(
    texts: TextPatterns, name: ColumnName, database: "DuckDBPyConnection", origin: CellOrigin
) -> TypeProposal:
    column = texts.column
    if not column.real_count:
        return TypeProposal()
    if flags := _as_boolean(column):
        return flags
    if not name.is_code or name.role == "loader" or name.says(vocabulary.DATE) or not column.is_text:
        guesses = likely_date_formats(texts.examples, is_named_date=_may_be_compact_date(column, name))
        if dates := _best(column, (parse_dates(column, guess, database) for guess in guesses)):
            dates = without_unlikely_years(dates)
            return _proposal(column, dates, dates[0].reading.proposed_type)
    proposal = _as_number(texts, name, origin)
    if note := _why_misleading(column, name, proposal):
        return TypeProposal({"type_note": note})
    if note := _why_text(texts, name, proposal):
        return replace(proposal, facts=proposal.facts | {"type_note": note})
    return proposal


def _may_be_compact_date(column: CodedColumn, name: ColumnName) -> bool:
    """Whether 20240325 may be a date. Without a hint in the name, it takes over a month's worth of such values."""
    if name.says(vocabulary.DATE, vocabulary.BIRTH):
        return True
    return name.role == "other" and column.real_count > 40 and matching(column.values[1:41], _COMPACT_DATE).all().item()


def _why_misleading(column: CodedColumn, name: ColumnName, proposal: TypeProposal) -> str:
    """A note if the values parse as numbers, but as the wrong ones. Otherwise empty."""
    if not (parsed := proposal.parsed):
        return ""
    is_named_date = name.role == "date" and not name.says(vocabulary.CALENDAR, vocabulary.MONEY, {"time"})
    if is_named_date and all(_SERIAL_DAYS[0] <= float(end) <= _SERIAL_DAYS[1] for end in parsed.extremes):
        return _SERIAL_NOTE
    if (parsed.reading.number_format or PLAIN_NUMBER).symbol == "%" and matching(column.values, _FRACTION).any():
        return "It mixes percentages with fractions, and 0.1 may be 10% or 0.1%. Write them all one way."
    return ""


def _why_text(texts: TextPatterns, name: ColumnName, proposal: TypeProposal) -> str:
    parsed, column = proposal.parsed, texts.column
    if (proposal.is_code or name.is_code) and texts.with_shape(_ROUNDED_CODE).any():
        return "A spreadsheet has rounded long codes, so different ones now look alike. Export them again as text."
    if (parsed or name.role in _TYPED_ROLES) and texts.with_shape(_OTHER_DIGITS).any():
        return "Some digits are full-width or of another script. Save them as 0 to 9."
    if proposal.fits is not None or proposal.is_code or proposal.facts or name.role not in _TYPED_ROLES:
        return ""
    if column.rows_with(texts.with_shape("9")) < NEARLY_ALL * column.real_rows:
        return ""
    return "No one known format fits its values. They may mix spellings, currencies or units."


def _as_boolean(column: CodedColumn) -> TypeProposal | None:
    if column.real_count > 12:
        return None
    seen = {value.lower() for value in column.values.filter(column.is_real).to_pylist()}
    yes, no = seen & vocabulary.YES, seen & vocabulary.NO
    # One short word alone proves nothing: F may be a size, NO a country.
    if seen != yes | no or not ((yes and no) or seen <= {*TRUE_TEXTS, *FALSE_TEXTS, "yes"}):
        return None
    true, false = sorted(yes - set(TRUE_TEXTS)), sorted(no - set(FALSE_TEXTS))
    return TypeProposal({"proposed_type": "boolean", "true_values": true, "false_values": false})


def _as_number(texts: TextPatterns, name: ColumnName, origin: CellOrigin) -> TypeProposal:
    column = texts.column
    is_typed = column.source.landed_type in _NUMBER_TYPES
    formats = [PLAIN_NUMBER] if is_typed or origin == "numbers" else likely_number_formats(texts.examples)
    if not formats:
        return TypeProposal()
    if name.says(vocabulary.BARCODE, vocabulary.POSTAL) or (not is_typed and _is_code(texts, name)):
        if name.role in MEASURES and not name.is_only(vocabulary.NUMBERED):
            return TypeProposal({"type_note": "Its values start with zeros, as codes do. A number would lose them."})
        return TypeProposal(is_code=True)
    if not is_typed and not texts.with_shape(r"^[^9]*9{1,3}(\.999)+[^9]*$|,").any():
        formats = [one for one in formats if one.thousands != "."]  # spares a pass over all values
    is_money = name.role == "money" or name.says(vocabulary.PRICE)
    is_small = name.is_line_number or name.says(vocabulary.CALENDAR)
    readings = _best(column, (parse_numbers(column, one, is_money=is_money, is_small=is_small) for one in formats))
    # A number cell lands with a decimal point and no zero at the end, so `1.125` from a workbook is not in doubt.
    if origin == "workbook" and len(readings) > 1 and not matching(column.values, r"\.[0-9]*0$|,").any():
        readings = readings[:1]
    return _proposal(column, readings, type_for_all(readings)) if readings else TypeProposal()


def _is_code(texts: TextPatterns, name: ColumnName) -> bool:
    if name.is_code or texts.leading_zeros().any():
        return True
    if name.is_only(vocabulary.NUMBERED):
        return texts.column.rows_with(texts.with_shape(f"^9+$|{_ROUNDED_CODE}")) >= NEARLY_ALL * texts.column.real_rows
    if name.role in MEASURES:
        return False
    # Barcodes, card numbers and phone numbers, whatever the column is called.
    return texts.column.rows_with(texts.with_shape(r"^(9{12,}|\+9{8,})$")) >= NEARLY_ALL * texts.column.real_rows


def _best(column: CodedColumn, tried: Iterable[ParsedColumn | None]) -> list[ParsedColumn]:
    """The readings that fit the most rows, without those that agree with an earlier one."""
    best: list[ParsedColumn] = []
    most = NEARLY_ALL * column.real_rows
    for parsed in filter(None, tried):
        rows = column.rows_with(parsed.fits)
        if rows > most:
            best, most = [parsed], rows
        elif rows == most and not any(np.array_equal(parsed.points, one.points, equal_nan=True) for one in best):
            best.append(parsed)
    return best


def _proposal(column: CodedColumn, readings: list[ParsedColumn], common_type: str) -> TypeProposal:
    first = readings[0]
    fits_all = column.rows_with(first.fits) == column.real_rows
    if len(readings) > 1:
        ambiguity = {"ambiguous": True, "readings": [one.reading for one in readings]}
        return TypeProposal(ambiguity | {"proposed_type": common_type if fits_all else "text"}, None, first.fits, first)
    return TypeProposal(dict(first.reading) if fits_all else {"near_type": first.reading}, first, first.fits)
