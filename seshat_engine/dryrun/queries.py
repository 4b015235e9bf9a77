"""Identifies and finds the rows behind a count in the ledger."""

import base64
from typing import Literal, Self, TypeVar

import numpy as np

from seshat_engine.dryrun import counts, lookup_counts
from seshat_engine.dryrun.evaluator import Evaluator
from seshat_engine.dryrun.vectors import Groups, Integers, Mark, Mask
from seshat_engine.errors import InputError
from seshat_engine.maps.outcome import Blocker, Outcome
from seshat_engine.maps.plan import Plan
from seshat_engine.maps.rules import Share, Superseded
from seshat_engine.record import Record

RowKind = Literal[
    "silver", "dropped", "key_repeats", "key_missing", "missing_date",  # these take no name
    "filter", "only_this", "versions", "tied", "unordered",  # a filter's id
    "matched", "unmatched", "ambiguous",  # a lookup's id
    "cast_failures", "lossy_casts", "collisions", "nulls", "filled", "remapped", "unmapped", "flag",  # a silver name
    "rounded",  # a silver name too
    "differing",  # the silver name of a share
    "fan_out", "unknown_member",  # a dimension's name; fan_out also takes one of its attributes
]  # fmt: skip

_Found = TypeVar("_Found")
_MARKS = {
    "cast_failures": Mark.FAILED,
    "lossy_casts": Mark.LOSSY,
    "collisions": Mark.COLLIDES,
    "nulls": Mark.NULL,
    "filled": Mark.FILLED,
    "remapped": Mark.REMAPPED,
    "unmapped": Mark.UNMAPPED,
}
_LOOKUP_ROWS = {"matched": lookup_counts.matched_rows, "ambiguous": lookup_counts.ambiguous_rows}
_BLOCKER_KINDS: dict[str, RowKind] = {
    "cast_failure": "cast_failures",
    "lossy_cast": "lossy_casts",
    "sentinel_collision": "collisions",
    "amount_not_repeated": "differing",
    "dimension_fan_out": "fan_out",
    "fact_date_missing": "missing_date",
}


class RowQuery(Record):
    kind: RowKind
    name: str = ""

    @property
    def token(self) -> str:
        """The query as a string that is safe in any part of a URL."""
        name = base64.urlsafe_b64encode(self.name.encode()).decode().rstrip("=")
        return f"{self.kind}-{name}" if name else self.kind

    @classmethod
    def from_token(cls, token: str) -> Self:
        kind, _, name = token.partition("-")
        try:
            return cls.model_validate({"kind": kind, "name": base64.urlsafe_b64decode(f"{name}==").decode()})
        except ValueError:
            raise InputError("This link names no rows. Open it again from the ledger.") from None

    @classmethod
    def behind(cls, blocker: Blocker, outcome: Outcome) -> Self | None:
        """The query for a blocker's rows, or None if the blocker is about the map alone."""
        if blocker.code == "key_not_unique":
            return cls(kind="key_repeats" if outcome.key and outcome.key.surplus_rows else "key_missing")
        if blocker.lookup_id and blocker.rows:
            return cls(kind="unmatched" if blocker.code == "lookup_unmatched" else "ambiguous", name=blocker.lookup_id)
        if blocker.filter_id:
            return cls(kind="tied" if blocker.code == "latest_is_tied" else "unordered", name=blocker.filter_id)
        kind = _BLOCKER_KINDS.get(blocker.code)
        return cls(kind=kind, name=blocker.silver_name) if kind and blocker.silver_name else None


def find_rows(data: Evaluator, plan: Plan, query: RowQuery) -> Integers:
    """The positions of the query's rows, in source order, except that conflicting rows are grouped together."""
    if query.kind == "key_repeats":
        groups = data.groups(counts.rules_of(_required(plan.key)))
        survivors = data.survivors(counts.filters_of(plan))
        return _grouped(groups, survivors & (groups.counts(survivors)[groups.ids] > 1))
    if query.kind == "fan_out":
        return _fan_out(data, plan, query.name)
    if query.kind in ("versions", "tied", "unordered"):
        found = dict(plan.filters).get(query.name)
        rule = _required(found if isinstance(found, Superseded) else None)
        latest, groups = data.latest_rows(rule), data.groups(rule.per)
        has_versions = groups.present(latest.superseded)[groups.ids]
        return _grouped(groups, {"versions": has_versions, "tied": latest.tied, "unordered": latest.unfit}[query.kind])
    if query.kind == "differing":
        shares = (one.rule for one in plan.columns if one.name == query.name and isinstance(one.rule, Share))
        share, survivors = _required(next(shares, None)), data.survivors(counts.filters_of(plan))
        return _grouped(data.groups(share.per), data.vector(share).rows(Mark.COLLIDES) & survivors)
    return np.flatnonzero(_mask(data, plan, query))


def _mask(data: Evaluator, plan: Plan, query: RowQuery) -> Mask:
    survivors = data.survivors(counts.filters_of(plan))
    match query.kind:
        case "silver":
            return survivors
        case "dropped":
            return ~survivors
        case "filter" | "only_this":
            rows = data.matches(_required(dict(plan.filters).get(query.name)))
            return rows if query.kind == "filter" else rows & counts.matched_once(data, plan)
        case "matched" | "unmatched" | "ambiguous":
            lookup = _required(next((one for one in plan.lookups if one.id == query.name), None))
            match, filters = _required(lookup.match), counts.filters_of(plan)
            if query.kind == "unmatched":
                return lookup_counts.unmatched_rows(data, match, filters, lookup.unmatched == "drop")
            return _LOOKUP_ROWS[query.kind](data, match, filters)
        case "key_missing":
            return survivors & counts.incomplete_keys(data, counts.rules_of(_required(plan.key)))
        case "missing_date":
            return survivors & data.vector(_required(plan.fact_date).rule).rows(Mark.NULL)
        case "unknown_member":
            dimension = _required(next((one for one in plan.dimensions if one.name == query.name), None))
            return survivors & data.vector(dimension.key[0].rule).rows(Mark.NULL)
    column = _required(next((one for one in plan.columns if one.name == query.name), None))
    if query.kind == "rounded":
        return survivors & counts.rounded_rows(data, column.rule)
    if query.kind == "flag":
        return survivors & counts.true_rows(data, _required(column if counts.is_flag(column.rule) else None).rule)
    return survivors & data.vector(column.rule).rows(_MARKS[query.kind])


def _fan_out(data: Evaluator, plan: Plan, name: str) -> Integers:
    filters = counts.filters_of(plan)
    for dimension in plan.dimensions:
        if attributes := [column for column in dimension.others if name in (dimension.name, column.name)]:
            key = counts.rules_of(dimension.key)
            members = np.any([counts.fanned_out(data, key, column.rule, filters) for column in attributes], axis=0)
            groups = data.groups(key)
            return _grouped(groups, counts.member_rows(data, key, filters) & np.asarray(members)[groups.ids])
    _required(next((one for one in plan.dimensions if one.name == name), None))
    return np.arange(0)


def _grouped(groups: Groups, among: Mask) -> Integers:
    """Sorts rows by group, and groups by their first row. Sorting by group id could reveal masked values."""
    rows = np.flatnonzero(among)
    _, firsts, places = np.unique(groups.ids[rows], return_index=True, return_inverse=True)
    return rows[np.argsort(firsts[places], kind="stable")]


def _required(found: _Found | None) -> _Found:
    if found is None:
        raise InputError("The map has no such count now, or the rule behind it cannot run. Go back to the ledger.")
    return found
