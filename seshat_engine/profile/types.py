"""The type to propose for a column, judged on all its values."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from seshat_engine.profile import vocabulary
from seshat_engine.profile.coded import CodedColumn, Mask, matching
from seshat_engine.profile.dates import date_readings
from seshat_engine.profile.model import MEASURES, Doubt
from seshat_engine.profile.names import ColumnName
from seshat_engine.profile.numbers import currencies_in, likely_number_formats, parse_numbers, type_for_all
from seshat_engine.profile.parsed import NEARLY_ALL, ParsedColumn, best_readings
from seshat_engine.profile.text_patterns import TextPatterns
from seshat_engine.values import FALSE_TEXTS, PLAIN_NUMBER, TRUE_TEXTS, date_formats, respelling

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

CellOrigin = Literal["text", "workbook", "numbers"]  # what a file held, before it landed as text

_NUMBER_TYPES = frozenset({"smallint", "integer", "bigint", "numeric", "real", "double precision"})
_TYPED_ROLES = MEASURES | {"date"}
_ROUNDED_CODE = r"^9[.,]9+A\+99$"  # 4.00638E+12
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
    may_be_date = not name.is_code or name.role == "loader" or name.says(vocabulary.DATE) or not column.is_text
    if may_be_date and (dates := date_readings(texts, name, database)):
        return _proposal(column, dates, dates[0].reading.proposed_type)
    proposal = _as_number(texts, name, origin)
    if note := _why_misleading(column, proposal):
        return TypeProposal({"type_note": note})
    if note := _why_text(texts, name, proposal):
        return replace(proposal, facts=proposal.facts | {"type_note": note})
    return proposal


def _why_misleading(column: CodedColumn, proposal: TypeProposal) -> str:
    """A note if the values parse as numbers, but as the wrong ones. Otherwise empty."""
    if not (parsed := proposal.parsed):
        return ""
    if (parsed.reading.number_format or PLAIN_NUMBER).symbol == "%" and matching(column.values, _FRACTION).any():
        return "It mixes percentages with fractions, and 0.1 may be 10% or 0.1%. Write them all one way."
    return ""


def _why_text(texts: TextPatterns, name: ColumnName, proposal: TypeProposal) -> str:
    column = texts.column
    if (proposal.is_code or name.is_code) and texts.with_shape(_ROUNDED_CODE).any():
        return "A spreadsheet has rounded long codes, so different ones now look alike. Export them again as text."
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
    is_plain = is_typed or origin == "numbers"
    formats = [PLAIN_NUMBER] if is_plain else likely_number_formats(texts.examples, is_money=name.role == "money")
    if not formats or not texts.with_shape("9").any():  # EUR and GBP alone are codes, and not amounts
        return TypeProposal()
    if name.says(vocabulary.BARCODE, vocabulary.POSTAL) or (not is_typed and _is_code(texts, name)):
        if name.role in MEASURES and not name.is_only(vocabulary.NUMBERED):
            return TypeProposal({"type_note": "Its values start with zeros, as codes do. A number would lose them."})
        return TypeProposal(is_code=True)
    if not is_typed and not texts.with_shape(r"^[^9]*9{1,3}(\.999)+[^9]*$|,").any():
        formats = [one for one in formats if one.thousands != "."]  # spares a pass over all values
    if column.has_plain_digits and matching(column.raw_values, f"[{respelling.ARABIC_MARKS}]").any():
        formats = [one for one in formats if one.decimal == "."]
    is_money, is_small = _is_money(texts, name), name.is_line_number or name.says(vocabulary.CALENDAR)

    def best(**changes: object) -> list[ParsedColumn]:
        styles = (one.model_copy(update=changes) for one in formats)
        return best_readings(
            column, (parse_numbers(column, one, is_money=is_money, is_small=is_small) for one in styles)
        )

    readings = best()
    is_settled = bool(readings) and column.rows_with(readings[0].fits) == column.real_rows
    if not is_settled and any(one.symbol for one in formats) and len(currencies := currencies_in(column)) > 1:
        readings = best(symbol=currencies[0], other_symbols=tuple(currencies[1:]))
        if not readings:
            return TypeProposal({"ambiguous": True, "doubt": "currency"})
    # A number cell lands with a decimal point and no zero at the end, so `1.125` from a workbook is not in doubt.
    if origin == "workbook" and len(readings) > 1 and not matching(column.values, r"\.[0-9]*0$|,").any():
        readings = [one for one in readings if (one.reading.number_format or PLAIN_NUMBER).decimal == "."] or readings
    return _proposal(column, readings, type_for_all(readings)) if readings else TypeProposal()


def _is_money(texts: TextPatterns, name: ColumnName) -> bool:
    if not name.is_only(vocabulary.MONEY_ALONE):
        return name.role == "money" or name.says(vocabulary.PRICE)
    # Under such a name, whole numbers may be codes. Those have no cents, and shipping is often free.
    is_free = (
        name.says(vocabulary.SHIPPING) and texts.column.real_count > 1 and texts.column.values.index("0").as_py() > 0
    )
    return (is_free and texts.column.values.index("1").as_py() < 0) or texts.with_shape("9[.,](9|-)").any().item()


def _is_code(texts: TextPatterns, name: ColumnName) -> bool:
    if name.is_code or texts.leading_zeros().any():
        return True
    if name.is_only(vocabulary.NUMBERED):
        return texts.column.rows_with(texts.with_shape(f"^9+$|{_ROUNDED_CODE}")) >= NEARLY_ALL * texts.column.real_rows
    if name.role in MEASURES:
        return False
    # Barcodes, card numbers and phone numbers, whatever the column is called.
    return texts.column.rows_with(texts.with_shape(r"^(9{12,}|\+9{8,})$")) >= NEARLY_ALL * texts.column.real_rows


def _proposal(column: CodedColumn, readings: list[ParsedColumn], common_type: str) -> TypeProposal:
    first = readings[0]
    fits_all = column.rows_with(first.fits) == column.real_rows
    if (doubt := _doubt(readings)) or len(readings) > 1:
        ambiguity = {"ambiguous": True, "doubt": doubt, "readings": [one.reading for one in readings]}
        return TypeProposal(ambiguity | {"proposed_type": common_type if fits_all else "text"}, None, first.fits, first)
    return TypeProposal(dict(first.reading) if fits_all else {"near_type": first.reading}, first, first.fits)


def _doubt(parsed: list[ParsedColumn]) -> Doubt | None:
    readings = [one.reading for one in parsed]
    spelling = readings[0].number_format or PLAIN_NUMBER
    directives = {one for reading in readings for one in date_formats.directives(reading.date_format or "")}
    doubts: list[tuple[bool, Doubt]] = [
        (bool(spelling.other_symbols), "currency"),
        (spelling.negative is not None and len(readings) > 1, "sign"),
        (sum(one.endswith("y") for one in directives) > 1, "century"),
        (len({one.time_zone for one in readings} - {None}) > 1, "zone"),
    ]
    return next((doubt for applies, doubt in doubts if applies), None)
