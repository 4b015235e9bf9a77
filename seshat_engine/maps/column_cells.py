"""Converts a column's settings to text cells and applies edited cells. For column sheets and team defaults."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from pydantic import ValidationError

from seshat_engine.errors import InputError
from seshat_engine.maps.document import DEGENERATE, DROPPED, MEASURE, Column, SourceMap
from seshat_engine.maps.editing import get_column
from seshat_engine.maps.naming import checked_name, unique_name
from seshat_engine.maps.star import edits, layout
from seshat_engine.maps.steps import columns, keep, personal
from seshat_engine.maps.types import parse_missing_policy
from seshat_engine.profile.model import Profile
from seshat_engine.values import PLAIN_NUMBER, NumberFormat

DECISION, REASON, PERSONAL, NAME, TYPE, GOLD = "Decision", "Reason", "Personal data", "Silver name", "Type", "Gold"
DATE_FORMAT, DECIMAL, THOUSANDS, SYMBOL = "Date format", "Decimal mark", "Thousands mark", "Currency symbol"
MISSING, NULL_TOKENS, UNIT, CURRENCY = "Missing values", "Texts read as missing", "Unit", "Currency"
TIME_ZONE, SPELLINGS = "Time zone", "Spellings"
_FORMATS = (DATE_FORMAT, DECIMAL, THOUSANDS, SYMBOL, TIME_ZONE, SPELLINGS)
CLEANING = (NAME, TYPE, GOLD, MISSING, NULL_TOKENS, UNIT, CURRENCY, *_FORMATS)
FIELDS = (DECISION, PERSONAL, *CLEANING, REASON)

_ROUND, _PLAIN_DIGITS, _UNWRAP = "round", "plain digits", "unwrap text"
_ACCOUNTING, _DASH, _CREDIT, _DEBIT = "accounting", "dash for cents", "CR is negative", "DR is negative"

Cells = Mapping[str, str]
_PLACES = {layout.describe_place(place): place for place in (MEASURE, DEGENERATE, DROPPED, layout.CALENDAR)}


def cells_of(source_map: SourceMap) -> dict[str, dict[str, str]]:
    places = layout.places(source_map)
    return {column.source_name: _cells_for(column, places) for column in source_map.columns}


def apply_cells(
    profile: Profile, draft: SourceMap, wanted: Mapping[str, Cells], taken: Collection[str]
) -> dict[str, str]:
    """Apply the cells that differ from the draft. Returns what went wrong, by source name."""
    current, problems = cells_of(draft), {}
    changed = {
        name: {field: text.strip() for field, text in cells.items() if text.strip() != current[name][field].strip()}
        for name, cells in wanted.items()
    }
    for stage in (_apply_decision, _apply_cleaning):
        for name, cells in changed.items():
            try:
                if cells and name not in problems:
                    stage(profile, draft, get_column(draft, name), cells, taken)
            except InputError as error:
                problems[name] = str(error)
    names = {name: cells[NAME] for name, cells in changed.items() if NAME in cells and name not in problems}
    return problems | _rename_together(profile, draft, names)


def _cells_for(column: Column, places: dict[str, str]) -> dict[str, str]:
    cells = dict.fromkeys(FIELDS, "")
    cells |= {DECISION: personal.handling_of(column), PERSONAL: personal.class_of(column), REASON: column.reason or ""}
    if not column.is_kept:
        return cells
    if spelling := column.number_format:
        thousands = "space" if spelling.thousands == " " else spelling.thousands or ""
        cells |= {DECIMAL: spelling.decimal, THOUSANDS: thousands, SYMBOL: columns.symbols_text(spelling)}
    return cells | {
        NAME: column.rename_to or "",
        TYPE: column.silver_type or "",
        GOLD: layout.describe_place(places.get(column.rename_to or "", DROPPED)),
        MISSING: column.missing_policy or "null",
        NULL_TOKENS: " | ".join(column.null_tokens),
        DATE_FORMAT: column.date_format or "",
        TIME_ZONE: column.time_zone or "",
        SPELLINGS: " | ".join(word for word, applies in _spellings(column).items() if applies),
        UNIT: column.unit or "",
        CURRENCY: column.currency or "",
    }


def _spellings(column: Column) -> dict[str, bool]:
    """Each word that the cell may list, and whether the column has it."""
    number = column.number_format or PLAIN_NUMBER
    return {
        _PLAIN_DIGITS: column.plain_digits,
        _UNWRAP: column.unwrap_text,
        _ROUND: column.round,
        _ACCOUNTING: number.accounting,
        _DASH: number.dash_for_cents,
        _CREDIT: number.negative == "CR",
        _DEBIT: number.negative == "DR",
    }


def _wanted_spellings(column: Column, cells: Cells) -> dict[str, bool]:
    now = _spellings(column)
    if SPELLINGS not in cells:
        return now
    listed = set(columns.unique_texts(re.split("[|,;]", cells[SPELLINGS].lower())))
    if not listed <= {word.lower() for word in now}:
        raise InputError(f"Spellings are any of these, with | between them: {', '.join(now)}.")
    return {word: word.lower() in listed for word in now}


def _apply_decision(profile: Profile, draft: SourceMap, column: Column, cells: Cells, taken: Collection[str]) -> None:
    names, decision = [column.source_name], cells.get(DECISION, "").lower()
    if PERSONAL in cells:
        typed: Any = cells[PERSONAL].lower()
        personal.classify.on_draft(profile, draft, names, typed)
    if decision == "drop":
        keep.drop.on_draft(profile, draft, names)
    elif decision in personal.HANDLINGS:
        personal.handle.on_draft(profile, draft, names, decision, taken_names=taken)
    elif DECISION in cells:
        raise InputError("The decision is keep, drop or hash.")
    column.reason = cells.get(REASON) or column.reason


def _apply_cleaning(profile: Profile, draft: SourceMap, column: Column, cells: Cells, taken: Collection[str]) -> None:
    if not column.is_kept:
        return
    name, wanted = column.source_name, _wanted_spellings(column, cells)
    spelling = _number_format(column, cells, wanted)
    if spelling or cells.keys() & {TYPE, DATE_FORMAT}:
        silver_type = cells.get(TYPE, column.silver_type or "")
        columns.set_type.on_draft(
            profile, draft, [name], silver_type, date_format=cells.get(DATE_FORMAT), number_format=spelling
        )
    if TIME_ZONE in cells:
        columns.set_time_zone.on_draft(profile, draft, name, cells[TIME_ZONE])
    if SPELLINGS in cells:
        columns.set_rounding.on_draft(profile, draft, name, wanted[_ROUND])
        columns.set_respelling.on_draft(
            profile, draft, name, plain_digits=wanted[_PLAIN_DIGITS], unwrap_text=wanted[_UNWRAP]
        )
    if GOLD in cells:
        where = _PLACES.get(cells[GOLD].lower(), f"dim:{cells[GOLD]}" if cells[GOLD].startswith("dim_") else "")
        edits.place.on_draft(profile, draft, [name], where, taken_names=taken)
    if NULL_TOKENS in cells:
        columns.set_null_tokens.on_draft(profile, draft, name, cells[NULL_TOKENS].split("|"))
    if MISSING in cells:
        if (policy := parse_missing_policy(cells[MISSING] or None)) is None:
            raise InputError("Missing values are null, sentinel:'UNKNOWN' or fill:'0', with your own text.")
        columns.set_missing.on_draft(profile, draft, [name], policy.kind, policy.value or "")
    if cells.keys() & {UNIT, CURRENCY}:
        unit, currency = cells.get(UNIT, column.unit or ""), cells.get(CURRENCY, column.currency or "")
        columns.set_unit.on_draft(profile, draft, [name], unit=unit, currency=currency)


def _number_format(column: Column, cells: Cells, wanted: dict[str, bool]) -> NumberFormat | None:
    """None if no cell changes it."""
    if wanted[_CREDIT] and wanted[_DEBIT]:
        raise InputError("Only one of CR and DR is negative.")
    now = column.number_format or PLAIN_NUMBER
    negative = "CR" if wanted[_CREDIT] else "DR" if wanted[_DEBIT] else None
    parts: dict[str, object] = {
        "accounting": wanted[_ACCOUNTING],
        "dash_for_cents": wanted[_DASH],
        "negative": negative,
    }
    if not cells.keys() & {DECIMAL, THOUSANDS, SYMBOL} and now.model_copy(update=parts) == now:
        return None
    thousands = cells.get(THOUSANDS, now.thousands or "").replace("space", " ")
    parts |= {"decimal": cells.get(DECIMAL, now.decimal) or ".", "thousands": thousands or None}
    parts |= columns.symbols_in(cells[SYMBOL]) if SYMBOL in cells else {}
    try:
        return NumberFormat.model_validate(dict(now) | parts)
    except ValidationError:
        raise InputError(
            "A decimal mark is . or , and a thousands mark is one of those, ' or the word space."
        ) from None


def _rename_together(profile: Profile, draft: SourceMap, names: dict[str, str]) -> dict[str, str]:
    """Renames by way of temporary names, so that two columns can swap theirs."""
    moving = {name: column.rename_to or "" for name in names if (column := get_column(draft, name)).is_kept}
    problems: dict[str, str] = {}
    for name in moving:
        columns.rename.on_draft(profile, draft, name, unique_name("being_renamed", draft.silver_names))
    for name in moving:
        try:
            columns.rename.on_draft(profile, draft, name, checked_name(names[name]))
        except InputError as error:
            problems[name] = str(error)
    for name in problems:
        columns.rename.on_draft(profile, draft, name, unique_name(moving[name], draft.silver_names))
    return problems
