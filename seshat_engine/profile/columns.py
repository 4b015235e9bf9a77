"""Profiles a single column: its counts, type, role and personal data."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow.compute as pc

from seshat_engine.profile import personal, vocabulary
from seshat_engine.profile.coded import BLANK, CodedColumn, Ints, Mask, most_common
from seshat_engine.profile.distribution import Distribution
from seshat_engine.profile.json_fields import has_personal_field, json_fields
from seshat_engine.profile.model import MEASURES, SENSITIVE, ColumnProfile, ColumnValues, Role
from seshat_engine.profile.names import ColumnName
from seshat_engine.profile.parsed import ParsedColumn
from seshat_engine.profile.text_patterns import TextPatterns, value_counts
from seshat_engine.profile.types import CellOrigin, TypeProposal, propose_type
from seshat_engine.source import SourceColumn

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

TOP_VALUES = 20
_SHAPES, _SPELLINGS = 8, 20
_KEY_COST = {"identifier": 2, "date": 4, "label": 6, "flag": 7, "other": 7, "loader": 12, "quantity": 14}
_KEY_COST_OF_AMOUNT = 20  # more than a date with any two codes or labels


@dataclass(frozen=True, eq=False)
class MeasuredColumn:
    """A measured column, with what the searches across columns need."""

    position: int
    heading: ColumnName
    coded: CodedColumn
    parsed: ParsedColumn | None
    misfits: Mask  # per value
    profile: ColumnProfile
    dates: ParsedColumn | None = None  # also where day and month are in doubt

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def role(self) -> Role:
        return self.profile.role

    @property
    def is_measure(self) -> bool:
        return self.role in MEASURES

    @cached_property
    def is_order(self) -> bool:
        """Whether it is named as the number of an order, an invoice or the like."""
        heading = self.heading
        is_id = self.role == "identifier" or heading.is_only(vocabulary.DOCUMENT)
        is_other = heading.is_line_number or heading.says(vocabulary.GOODS, vocabulary.PARTY, vocabulary.POSTAL)
        return is_id and heading.says(vocabulary.DOCUMENT) and not is_other

    @cached_property
    def key_cost(self) -> int:
        """How unlikely the column is to be part of the grain. Amounts are unique only by accident."""
        if self.role == "identifier" and (self.heading.says(vocabulary.DOCUMENT) or self.heading.is_line_number):
            return 1
        has_fractions = self.parsed is not None and self.parsed.is_number and self.parsed.step < 1
        cost = _KEY_COST_OF_AMOUNT if has_fractions else _KEY_COST.get(self.role, _KEY_COST_OF_AMOUNT)
        cost += 1 if self.profile.pii in SENSITIVE else 0
        return cost + 2 if self.heading.says(vocabulary.POSTAL, vocabulary.PHONE) else cost


def describe_unmeasured(source: SourceColumn) -> ColumnProfile:
    name = ColumnName(source.name)
    pii, reason = personal.from_name(name)
    return ColumnProfile(**dict(source), role=name.role, pii=pii, pii_reason=reason)


def measure_column(
    position: int, coded: CodedColumn, database: "DuckDBPyConnection", origin: CellOrigin
) -> MeasuredColumn:
    name, texts = ColumnName(coded.source.name), TextPatterns(coded)
    proposal = propose_type(texts, name, database, origin)
    role = _role(name, texts, proposal)
    pii, reason = _personal(name, texts, proposal, role)
    fields = json_fields(coded)
    if pii != "personal" and has_personal_field(fields):
        pii, reason = "personal", "It holds JSON, and the name of one of its fields suggests personal data."
    if pii in SENSITIVE and coded.is_text and role == "other" and proposal.parsed:
        proposal, role = TypeProposal(is_code=True), "identifier"
    misfits = coded.is_real & ~(coded.is_real if proposal.fits is None else proposal.fits)
    facts = {**dict(coded.source), **_counts(coded), **_text_facts(texts), **proposal.facts}
    facts["misfit_rows"] = coded.rows_with(misfits)
    values: dict[str, Any] = {
        "top": value_counts(coded.values, coded.counts, top_codes(coded)),
        "shapes": texts.common_shapes(_SHAPES),
        "json_fields": fields,
    }
    if parsed := proposal.parsed:
        distribution = Distribution(coded, parsed)
        facts["negative_rows"] = coded.rows_with(parsed.points < 0) if parsed.is_number else 0
        facts["outlier_rows"] = coded.rows_with(distribution.outliers())
        values["minimum"], values["maximum"] = parsed.extremes
        values["usual_range"] = tuple(map(parsed.format_point, distribution.usual_range))
        values["histogram"] = distribution.histogram()
    else:
        facts["leading_zero_rows"] = coded.rows_with(texts.leading_zeros())
        if coded.real_count and proposal.fits is None and role in ("label", "identifier", "other"):
            extremes = pc.min_max(coded.values.filter(coded.is_real)).as_py().values()
            values["minimum"], values["maximum"] = (text[:200] for text in extremes)
            values["spellings"] = texts.spellings(_SPELLINGS)
    profile = ColumnProfile(**facts, role=role, pii=pii, pii_reason=reason, values=ColumnValues(**values))
    dates = next((one for one in (parsed, proposal.either) if one and one.has_dates), None)
    return MeasuredColumn(position, name, coded, parsed, misfits, profile, dates)


def top_codes(coded: CodedColumn) -> Ints:
    return most_common(coded.counts[1:], TOP_VALUES) + 1


def _counts(coded: CodedColumn) -> dict[str, Any]:
    rows, missing = len(coded.codes), int(coded.raw_counts[coded.is_missing].sum())
    landed = coded.raw_values[1:]
    distinct = len(landed)
    if coded.is_text and coded.codes is not coded.raw_codes:  # only then can trimming have merged values
        distinct = len(pc.unique(pc.ascii_trim(landed, " ")))
    elif coded.source.landed_type == "numeric":  # where 1.0 equals 1.00
        distinct = len(pc.unique(pc.replace_substring_regex(landed, r"(\.[0-9]*[1-9])0+$|\.0+$", r"\1")))
    placeholders = value_counts(coded.values, coded.counts, coded.placeholder_codes)
    return {
        "missing_count": missing,
        "missing_pct": round(missing / rows * 100, 2) if rows else 0.0,
        "distinct_cardinality": distinct,
        "distinct_values": distinct - bool(coded.is_missing[1:].any()),
        "blank_count": int(coded.counts[BLANK]),
        "placeholders": {one.value: one.count for one in placeholders},
    }


def _text_facts(texts: TextPatterns) -> dict[str, Any]:
    coded, lengths = texts.column, texts.lengths()
    return {
        "min_length": int(lengths.min()) if len(lengths) else None,
        "max_length": int(lengths.max()) if len(lengths) else None,
        "hidden_whitespace_rows": int(coded.raw_counts[texts.hidden_whitespace()].sum()),
        "case_variant_rows": coded.rows_with(texts.case_variants()),
        "mojibake_rows": coded.rows_with(texts.mojibake()),
        "plain_digits": coded.has_plain_digits,
        "unwrap_text": coded.is_unwrapped,
    }


def _role(name: ColumnName, texts: TextPatterns, proposal: TypeProposal) -> Role:
    named, coded = name.role, texts.column
    if named == "loader" or not coded.real_count:
        return named
    if proposal.facts.get("proposed_type") == "boolean":
        return "flag"
    if readings := [proposal.parsed.reading] if proposal.parsed else proposal.facts.get("readings"):
        return "date" if readings[0].sum is None else _role_of_number(name, proposal)
    if proposal.facts.get("doubt") == "currency":
        return "money"
    if proposal.is_code or named == "identifier":
        return "identifier"
    if "type_note" in proposal.facts:
        return named
    looks_coded = coded.rows_with(texts.with_shape("^[A9_/#-]*99[A9_/#-]*$")) >= 0.9 * coded.real_rows
    return "identifier" if looks_coded and (named == "other" or name.is_only(vocabulary.BARE_NAME)) else "label"


def _role_of_number(name: ColumnName, proposal: TypeProposal) -> Role:
    named, parsed = name.role, proposal.parsed
    number_format = parsed.reading.number_format if parsed else None
    if number_format and number_format.symbol:
        return "rate" if number_format.symbol == "%" or named == "rate" else "money"
    if parsed:
        low, high = map(float, parsed.extremes)
        if name.is_only(vocabulary.NUMBERED) and parsed.step == 1:
            return "identifier"
        if named not in MEASURES | {"identifier"} and parsed.step == 1 and (low, high) == (0, 1):
            return "flag"
        if named == "money" and 0 <= low < high <= 1 and name.says(vocabulary.SIDE_AMOUNT):
            return "rate"  # a discount of 0.2 is a share
    if named in MEASURES | {"identifier"}:
        return named
    if name.is_only(vocabulary.MONEY_ALONE) and parsed and parsed.step < 1:
        return "money"
    is_money = name.says(vocabulary.MONEY) and not (name.says(vocabulary.CALENDAR) or name.is_category)
    return "money" if is_money else "other"


def _personal(name: ColumnName, texts: TextPatterns, proposal: TypeProposal, role: Role) -> personal.Verdict:
    if role == "flag" and texts.column.real_count and not name.says(vocabulary.HEALTH):
        return personal.from_values(texts, name, is_measure=True)
    named = personal.from_name(name)
    if named[0] == "personal":
        is_bare_id = role == "identifier" and name.is_only(vocabulary.CUSTOMER)
        named = personal.from_name(ColumnName(f"{name.text} id")) if is_bare_id else named
        if named[0] == "personal":
            return named
    parsed = proposal.parsed
    is_measure = parsed is not None and (role in MEASURES or role == "date" or parsed.step != 1)
    found = personal.from_values(texts, name, is_measure=is_measure)
    return found if found[0] != "none" else named
