"""What stops the map on the new data. What stopped it on the earlier data too is not the new data's doing."""

import re
from collections.abc import Iterator

import numpy as np

from seshat_engine.arrivals import layout, wording
from seshat_engine.arrivals.arrival import Arrival
from seshat_engine.arrivals.mapped import MappedData, count
from seshat_engine.arrivals.scope import find_odd
from seshat_engine.arrivals.usual import UsualShare
from seshat_engine.arrivals.verdict import DataFinding, FindingKind, FindingLevel
from seshat_engine.dryrun import counts
from seshat_engine.dryrun.queries import RowQuery, find_rows
from seshat_engine.dryrun.vectors import Integers, Mask
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.outcome import Blocker
from seshat_engine.maps.plan import PlannedDimension
from seshat_engine.plurals import counted, join_names


def findings(arrival: Arrival) -> Iterator[DataFinding]:
    before, after, standing = arrival.before, arrival.after, 0
    lacks_columns = bool(layout.gone_columns(arrival))  # every rule that reads one is blocked as well
    for blocker in after.outcome.blockers:
        earlier = before.outcome.blockers if before else []
        if queries := _queries(after, blocker):
            had = [query for one in earlier if before for query in _queries(before, one)]
            found = [one for query in queries if (one := _on_rows(arrival, blocker, query, query in had))]
            standing += not found
            yield from found
        elif _identity(blocker) in map(_identity, earlier):
            standing += 1
        elif blocker.code != "column_unmapped" and not lacks_columns:
            columns, subject = filter(None, [blocker.column]), _identity(blocker)
            yield arrival.finding("blocked", "breaking", blocker.message, subject=subject, columns=columns)
    if standing:
        message = f"The map has {counted(standing, 'blocker')} that it had on the earlier data too."
        yield arrival.finding("blocked_before", "note", message)


def _identity(blocker: Blocker) -> str:
    """Its message without its counts."""
    return re.sub(r"(?<= )[0-9][0-9,]* (row|byte)s?", r"some \1s", blocker.message)


def _queries(data: MappedData, blocker: Blocker) -> list[RowQuery]:
    if blocker.code == "key_not_unique" and (key := data.outcome.key):
        repeats = [RowQuery(kind="key_repeats")] if key.surplus_rows else []
        return repeats + ([RowQuery(kind="key_missing")] if key.missing else [])
    query = RowQuery.behind(blocker, data.outcome)
    return [query] if query else []


def _rows(data: MappedData, query: RowQuery) -> Mask:
    rows = np.zeros(data.row_count, np.bool_)
    rows[find_rows(data.data, data.plan, query)] = True
    return rows


def _on_rows(arrival: Arrival, blocker: Blocker, query: RowQuery, had_it: bool) -> DataFinding | None:
    before, after = arrival.before, arrival.after
    rows = now = _rows(after, query)
    level: FindingLevel = "breaking"
    earlier = ""
    if before and had_it:
        was = _rows(before, query)
        usual, stood = UsualShare.among(was, before.survivors), arrival.earlier(was)
        if query.kind == "fan_out":  # one more row of a member that had several values changes nothing
            members = after.data.groups(counts.rules_of(_dimension_of(after, query.name).key))
            stood = members.present(stood)[members.ids]
        rows, earlier = now & ~stood, f" The map was blocked in this way before, by {usual}."

        def is_blocked(data: MappedData, positions: Integers) -> Mask:
            return (rows if data is after else was)[positions]

        odd = find_odd(arrival, (arrival.added & after.survivors) | rows, is_blocked, usual.is_far_exceeded)
        level = "breaking" if odd and not odd.held_alike else "note"
    if query.kind == "key_repeats" and (rows & arrival.added).any():
        rows = rows & arrival.added
    if not rows.any():
        return None
    files = arrival.files_with(rows)
    words = counted(count(rows), "new row" if arrival.added[rows].all() else "row")
    words += f" in {arrival.name_files(files)}" if files else ""
    kind, message, columns = _describe(after, blocker, query, rows, words)
    subject = f"{query.kind} {query.name}".strip()
    return arrival.finding(kind, level, message + earlier, rows, subject=subject, columns=columns, files=files)


def _describe(
    data: MappedData, blocker: Blocker, query: RowQuery, rows: Mask, words: str
) -> tuple[FindingKind, str, set[str]]:
    if query.kind in ("key_repeats", "key_missing"):
        key = data.plan.key or ()
        fault = "is not unique" if query.kind == "key_repeats" else "is incomplete"
        message = f"The key ({join_names(column.name for column in key)}) {fault} on {words}."
        return "key_broken", message, {name for column in key for name in column.rule.sources}
    if query.kind == "unmatched":
        lookup = next(one for one in data.plan.lookups if one.id == query.name)
        message = f"The lookup {quoted(lookup.id)} finds no row of {lookup.table} for {words}, which stops the build."
        return "unmatched", message, lookup.match.sources if lookup.match else set()
    column = data.columns.get(query.name) if blocker.silver_name else None
    if column is None or query.kind in ("collisions", "differing"):
        return "blocked", blocker.message, column.rule.sources if column else set()
    name, sources = wording.name_of(column), column.rule.sources
    if query.kind == "fan_out":
        dimension = _dimension_of(data, column.name)
        members = counted(count(data.data.groups(counts.rules_of(dimension.key)).present(rows)), "member")
        return "fan_out", f"In {quoted(dimension.name)}, {name} has several values for {members}, on {words}.", sources
    if query.kind == "missing_date":
        return "date_missing", f"{name} feeds the calendar but is missing on {words}.", sources
    if query.kind == "lossy_casts":
        return "cast_failure", f"As {column.rule.type}, {name} would be rounded or lose zeros on {words}.", sources
    return "cast_failure", f"{name} does not fit {column.rule.type} on {words}.", sources


def _dimension_of(data: MappedData, attribute: str) -> PlannedDimension:
    return next(one for one in data.plan.dimensions if any(column.name == attribute for column in one.others))
