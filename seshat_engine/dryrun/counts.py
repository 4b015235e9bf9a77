"""The ledger's counts. Each is cached under exactly the rules and filters that it depends on."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pyarrow.compute as pc
import pytz  # type: ignore[import-untyped]

from seshat_engine.dryrun.arithmetic import total
from seshat_engine.dryrun.cache import COUNTS
from seshat_engine.dryrun.evaluator import Evaluator
from seshat_engine.dryrun.unpivoted import landed_rows
from seshat_engine.dryrun.vectors import Groups, Integers, Mark, Mask, Vector, as_mask
from seshat_engine.maps.outcome import DimensionEffect, KeyCheck
from seshat_engine.maps.plan import Plan, SilverColumn
from seshat_engine.maps.rules import Cleaned, Converted, Filled, Filter, Flag, FromIdentity, Rollup, Rule
from seshat_engine.profile.keys import prove_key
from seshat_engine.profile.model import KeyProof

Filters = frozenset[Filter]
Rules = tuple[Rule, ...]


@dataclass(frozen=True)
class Totals:
    before: Decimal
    dropped: Decimal
    filled: Decimal
    after: Decimal


def filters_of(plan: Plan) -> Filters:
    return frozenset(row_filter for _, row_filter in plan.filters if row_filter)


def rules_of(columns: tuple[SilverColumn, ...]) -> Rules:
    return tuple(column.rule for column in columns)


@COUNTS.cached
def marks(data: Evaluator, rule: Rule, filters: Filters) -> dict[Mark, int]:
    vector, counts = data.vector(rule), dict.fromkeys(Mark, 0)
    if vector.marks.any():
        weights = weights_of(vector, data.survivors(filters))
        counts = {mark: int(weights[vector.entries(mark)].sum()) for mark in Mark}
    return counts


@COUNTS.cached
def totals(data: Evaluator, rule: Rule, filters: Filters) -> Totals:
    vector, survivors = data.vector(rule), data.survivors(filters)
    kept, dropped, is_fill = weights_of(vector, survivors), weights_of(vector, ~survivors), vector.entries(Mark.FILLED)
    parts = (np.where(is_fill, 0, kept + dropped), np.where(is_fill, 0, dropped), np.where(is_fill, kept, 0), kept)
    return Totals(*(total(vector.values, weights, rule.type) for weights in parts))


@COUNTS.cached
def total_matched(data: Evaluator, rule: Rule, row_filter: Filter) -> Decimal:
    vector = data.vector(rule)
    weights = np.where(vector.entries(Mark.FILLED), 0, weights_of(vector, data.matches(row_filter)))
    return total(vector.values, weights, rule.type)


def rounded_rows(data: Evaluator, rule: Rule) -> Mask:
    """The rows that `round` changes: their cast is lossy without it."""
    if isinstance(rule, Filled | FromIdentity):
        return rounded_rows(data, rule.of)
    if not (isinstance(rule, Cleaned | Converted) and rule.cast.rounds):
        return np.zeros(data.row_count, np.bool_)
    unrounded = replace(rule, cast=replace(rule.cast, rounds=False))
    return data.vector(unrounded).rows(Mark.LOSSY) & ~data.vector(rule).rows(Mark.LOSSY)


@COUNTS.cached
def rounded(data: Evaluator, rule: Rule, filters: Filters) -> int:
    return int(np.count_nonzero(rounded_rows(data, rule) & data.survivors(filters)))


def matched_once(data: Evaluator, plan: Plan) -> Mask:
    matches = np.zeros(data.row_count, np.uint16)
    for _, row_filter in plan.filters:
        if row_filter:
            matches += data.matches(row_filter)
    once: Mask = matches == 1
    return once


def is_flag(rule: Rule) -> bool:
    """Whether it is a derived boolean. A boolean source column does not count, since it may be masked."""
    return isinstance(rule, Flag | Rollup | Converted) and rule.type.kind == "boolean"


def true_rows(data: Evaluator, rule: Rule) -> Mask:
    vector = data.vector(rule)
    return as_mask(vector.values)[vector.codes]


@COUNTS.cached
def flagged(data: Evaluator, rule: Rule, filters: Filters) -> int:
    return int(np.count_nonzero(true_rows(data, rule) & data.survivors(filters)))


@COUNTS.cached
def day_span(data: Evaluator, rule: Rule, zone: str, filters: Filters) -> tuple[date, date] | None:
    vector = data.vector(rule)
    ends = pc.min_max(vector.values.filter(weights_of(vector, data.survivors(filters)) > 0)).as_py()
    return None if ends["min"] is None else (_day(ends["min"], zone), _day(ends["max"], zone))


def incomplete_keys(data: Evaluator, key: Rules) -> Mask:
    incomplete = np.zeros(data.row_count, np.bool_)
    for rule in key:
        incomplete |= data.vector(rule).rows(Mark.NULL)
    return incomplete


@COUNTS.cached
def key_check(data: Evaluator, key: Rules, has_occurrence: bool, filters: Filters) -> KeyCheck:
    survivors = data.survivors(filters)
    rows, missing = int(np.count_nonzero(survivors)), int(np.count_nonzero(incomplete_keys(data, key) & survivors))
    surplus = 0 if has_occurrence else rows - int(np.count_nonzero(data.groups(key).present(survivors)))
    return KeyCheck(is_unique=not surplus and not missing, surplus_rows=surplus, missing=missing)


@COUNTS.cached
def source_key(data: Evaluator, names: tuple[str, ...]) -> KeyProof:
    return prove_key(landed_rows(data.snapshot), list(names))


@COUNTS.cached
def most_occurrences(data: Evaluator, key: Rules, filters: Filters) -> int:
    return int(data.groups(key).counts(data.survivors(filters)).max(initial=0))


def member_rows(data: Evaluator, key: Rules, filters: Filters) -> Mask:
    return data.survivors(filters) & ~data.vector(key[0]).rows(Mark.NULL)


def fanned_out(data: Evaluator, key: Rules, attribute: Rule, filters: Filters) -> Mask:
    """For each member, whether it has several values of the attribute. NULL is not a value."""
    members, values = data.groups(key), data.groups((attribute,))
    rows = member_rows(data, key, filters) & ~data.vector(attribute).rows(Mark.NULL)
    member_ids, value_ids = members.ids[rows], values.ids[rows]
    any_value = np.zeros(members.size, value_ids.dtype)
    any_value[member_ids] = value_ids
    return Groups(member_ids, members.size).present(any_value[member_ids] != value_ids)


@COUNTS.cached
def dimension_counts(
    data: Evaluator, key: Rules, others: Rules, filters: Filters
) -> tuple[DimensionEffect, list[tuple[int, int]]]:
    """The dimension's counts and, for each non-key attribute, how many members and rows fan out."""
    sizes = data.groups(key).counts(member_rows(data, key, filters))
    fanned = [fanned_out(data, key, attribute, filters) for attribute in others]
    effect = DimensionEffect(
        members=int(np.count_nonzero(sizes)),
        unknown_rows=int(np.count_nonzero(data.survivors(filters)) - sizes.sum()),
        fan_out_members=int(np.count_nonzero(np.any(fanned, axis=0))),
    )
    return effect, [(int(np.count_nonzero(members)), int(sizes[members].sum())) for members in fanned]


def weights_of(vector: Vector, rows: Mask) -> Integers:
    return Groups(vector.codes, len(vector.values)).counts(rows)


def _day(moment: date, zone: str) -> date:
    if not isinstance(moment, datetime):
        return moment
    is_near_an_end = moment.date() in (date.min, date.max)  # where another zone's day may not exist
    return (moment.astimezone(pytz.timezone(zone)) if moment.tzinfo and not is_near_an_end else moment).date()
