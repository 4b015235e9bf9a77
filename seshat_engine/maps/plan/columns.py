"""Resolving how a source column is cleaned and cast."""

from dataclasses import replace
from decimal import Decimal

import pytz  # type: ignore[import-untyped]
from pydantic import BaseModel

from seshat_engine.errors import InputError
from seshat_engine.maps.blockers import Mend, blocker, quoted
from seshat_engine.maps.document import Column, Remap
from seshat_engine.maps.plan.rules import Cast, Cleaned, Filled, Rule, Table, Text
from seshat_engine.maps.plan.scope import Scope, Unrunnable
from seshat_engine.maps.types import TYPE_NAMES, SilverType, parse_constant, parse_missing_policy, parse_type
from seshat_engine.values import FALSE_TEXTS, PLAIN_NUMBER, TRUE_TEXTS, clean, date_pattern

_DIRECTIVE_MEANS = {"y": "Y", "b": "m", "B": "m", "I": "H"}


def cleaned_column(column: Column, scope: Scope) -> Cleaned:
    """A part that cannot run is left out, so that the column's other faults are still found."""
    name = column.source_name
    rule = Cleaned(Text(name, column.repair_encoding), letter_case=column.letter_case)
    with scope.trying(f"The list of null tokens or remaps of {quoted(name)}", Mend.COLUMNS, name):
        if column.null_tokens or column.value_map:
            scope.require_unmasked(name)
        rule = replace(rule, null_tokens=texts(column.null_tokens), remaps=remap_table(column.value_map))
    if not column.is_kept:
        return rule
    if silver_type := parse_type(column.silver_type):
        with scope.trying(f"The cast of {quoted(name)}", Mend.COLUMNS, name):
            cast = _cast(column, silver_type)
            if _names_a_value(cast):
                scope.require_unmasked(name)
            rule = replace(rule, cast=cast)
    else:
        message = f"{quoted(name)} needs one of the silver types: {', '.join(TYPE_NAMES)}. Choose one."
        scope.blockers.append(blocker("bad_type", Mend.COLUMNS, message, name))
    return rule


def with_policy(rule: Rule, column: Column, scope: Scope) -> Rule:
    policy = parse_missing_policy(column.missing_policy)
    if policy is None:
        raise Unrunnable("write null, sentinel:'VALUE' or fill:'VALUE'")
    if policy.value is None:
        return rule
    value = parse_constant(policy.value, rule.type)
    if value is None or (isinstance(value, Decimal) and not rule.type.holds(value)):
        raise Unrunnable(f"its {policy.kind} is not a {rule.type}. Write a plain number, an ISO date, true or false")
    return Filled(rule, value, policy.kind == "sentinel", column.source_name in scope.masked)


def texts(written: list[str]) -> tuple[str, ...]:
    return tuple(sorted({text for one in written if (text := clean(one))}))


def remap_table(remaps: list[Remap]) -> Table:
    table: dict[str, str | None] = {}
    for line, remap in enumerate(remaps, 1):
        require_known_keys(remap)
        if (old := clean(remap.old)) is None:
            raise Unrunnable(f"line {line} of its value_map is from a blank. Use a missing policy for blanks")
        if table.setdefault(old, clean(remap.new)) != clean(remap.new):
            raise Unrunnable(f"line {line} of its value_map contradicts an earlier line. Keep one of them")
    return tuple(table.items())


def require_known_keys(part: BaseModel) -> None:
    """Inside a rule, a key that we skip could change what its author meant."""
    if part.model_extra:
        raise Unrunnable(f"{quoted(min(part.model_extra))} is not in the map's vocabulary. Remove or respell it")


def _cast(column: Column, silver_type: SilverType) -> Cast:
    if silver_type.is_number:
        spelling = column.number_format or PLAIN_NUMBER
        if spelling.decimal == spelling.thousands or spelling.symbol == "":
            raise Unrunnable("give its number_format two different marks, and a symbol that is not empty")
        return Cast(silver_type, number_format=spelling)
    if silver_type.kind == "boolean":
        true, false = texts(column.true_values), texts(column.false_values)
        if {text.lower() for text in (*true, *TRUE_TEXTS)} & {text.lower() for text in (*false, *FALSE_TEXTS)}:
            raise Unrunnable("a text is listed as both true and false. Take it off one list")
        return Cast(silver_type, true_values=true, false_values=false)
    return Cast() if silver_type.kind == "text" else _moment_cast(column, silver_type)


def _moment_cast(column: Column, silver_type: SilverType) -> Cast:
    zone = column.time_zone if silver_type.kind == "timestamptz" else None
    if zone is not None and zone not in pytz.all_timezones_set:
        raise Unrunnable(f"{quoted(zone)} is not a time zone. Use a name such as Africa/Cairo or UTC")
    if column.date_format is not None:
        _check_date_format(column.date_format, silver_type, zone)
    return Cast(silver_type, date_format=column.date_format, time_zone=zone)


def _check_date_format(date_format: str, silver_type: SilverType, zone: str | None) -> None:
    try:
        date_pattern(date_format)
    except InputError as error:
        raise Unrunnable(str(error).replace("A ", "a ", 1).removesuffix(".")) from None
    written = [piece[0] for piece in date_format.split("%")[1:] if piece]
    parts = [_DIRECTIVE_MEANS.get(letter, letter) for letter in written]
    if len(date_format) > 64 or len(parts) != len(set(parts)):
        raise Unrunnable("its date_format names a part twice or is over 64 characters long. Shorten it")
    if ("Y" if silver_type.has_day else "H") not in parts:
        raise Unrunnable(f"its date_format has no {'year' if silver_type.has_day else 'hour'}. Add one")
    if ("I" in written) != ("p" in written):
        raise Unrunnable("%I and %p go together in a date_format. Use both, or %H")
    if "z" in parts and silver_type.kind != "timestamptz":
        raise Unrunnable("its date_format has an offset, which only a timestamptz can hold. Change the type")
    if silver_type.kind == "timestamptz" and "z" not in parts and zone is None:
        raise Unrunnable("its date_format has no offset. Give the column a time_zone")


def _names_a_value(cast: Cast) -> bool:
    """Free text in a format would let the count of failures confirm a guess at a masked value."""
    first, *pieces = (cast.date_format or "").split("%")
    literals = first + "".join(piece[1:] for piece in pieces).replace("T", "", 1)
    free_text = literals + (cast.number_format.symbol or "")
    return bool(cast.true_values or cast.false_values) or any(map(str.isalnum, free_text))
