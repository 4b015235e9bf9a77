"""Where the map sends the new rows: to UNMAPPED, the unknown member, no match, a filter, a fill or a flag."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from seshat_engine.arrivals import wording
from seshat_engine.arrivals.arrival import Arrival
from seshat_engine.arrivals.mapped import MappedData, count
from seshat_engine.arrivals.pairing import numbered_together
from seshat_engine.arrivals.scope import OddRows, find_odd
from seshat_engine.arrivals.usual import LEAST_ROWS, UsualShare
from seshat_engine.arrivals.verdict import DataFinding, FindingKind, FindingLevel
from seshat_engine.dryrun import counts
from seshat_engine.dryrun.vectors import Integers, Mark, Mask
from seshat_engine.maps import rules
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.plan import SilverColumn, cleaned_of
from seshat_engine.plurals import counted
from seshat_engine.source import ADDED_COLUMNS

CATCH_ALL_VALUES = 10  # a rollup whose default stands for so many held values is meant to take new ones


@dataclass(frozen=True)
class _Fate:
    """Something that the map does to some rows."""

    kind: FindingKind
    subject: str
    columns: set[str]
    words: str  # what happens, up to the number of rows
    rows: Callable[[MappedData], Mask]
    of_silver: bool = True  # or else it is counted among all rows, as a filter is

    def among(self, data: MappedData) -> Mask:
        return data.survivors if self.of_silver else np.ones(data.row_count, np.bool_)


def findings(arrival: Arrival) -> Iterator[DataFinding]:
    after = arrival.after
    for column in after.columns.values():
        if isinstance(column.rule, rules.Rollup) and column.rule.unmapped is not None:
            yield from _unmapped(arrival, column, column.rule)
    for fate in _dead_ends(arrival):
        yield from _dead_end(arrival, fate)
    if arrival.before is None:
        return
    for fate in _shared_fates(arrival):
        yield from _moved_share(arrival, fate)


def _dead_ends(arrival: Arrival) -> Iterator[_Fate]:
    """The rows that reports cannot place, although the build goes on."""
    plan, earlier = arrival.after.plan, (arrival.before or arrival.after).plan
    for lookup in plan.lookups:
        if lookup.match and lookup.unmatched != "block" and lookup in earlier.lookups:
            drops = lookup.unmatched == "drop"
            words = f"The lookup {quoted(lookup.id)} finds no row of {lookup.table} for"
            words += ", and so drops," if drops else ""
            rows = partial(_unmatched, match=lookup.match)
            yield _Fate("unmatched", lookup.id, lookup.match.sources, words, rows, of_silver=not drops)
    for dimension in plan.dimensions:
        if any(one.key == dimension.key for one in earlier.dimensions):
            key, words = dimension.key[0].rule, f"The unknown member of {quoted(dimension.name)} gets"
            yield _Fate("unknown_member", dimension.name, key.sources, words, partial(_missing, rule=key))


def _shared_fates(arrival: Arrival) -> Iterator[_Fate]:
    assert arrival.before
    after = arrival.after
    for name, one in after.plan.filters:
        # A newer version is how a change feed works, and a lookup's filter is one of the dead ends.
        if one and not isinstance(one, rules.Superseded | rules.Unmatched) and one in arrival.before.filters:
            words = f"Filter {quoted(name)} drops"
            yield _Fate("filtered", name, one.sources, words, partial(_dropped, row_filter=one), of_silver=False)
    for column in arrival.in_both(after.columns.values()):
        name, sources = wording.name_of(column), column.rule.sources
        if counts.is_flag(column.rule) and column.name in after.shown:
            yield _Fate("flagged", column.name, sources, f"{name} is true on", partial(_true, rule=column.rule))
        elif not column.is_derived and column.source not in ADDED_COLUMNS:
            cleaned = cleaned_of(column.rule)
            kind: FindingKind = "missing" if cleaned == column.rule else "filled"
            words = f"{name} is missing on" if kind == "missing" else f"{name} is missing, and left to its fill, on"
            yield _Fate(kind, column.name, cleaned.sources, words, partial(_missing, rule=cleaned), of_silver=False)
        elif column.is_derived and not isinstance(column.rule, rules.Taken | rules.Rollup):
            # A split or a JSON field finds nothing once the text that it reads has another shape.
            yield _Fate("missing", column.name, sources, f"{name} is missing on", partial(_missing, rule=column.rule))


def _missing(data: MappedData, rule: rules.Rule) -> Mask:
    vector = data.data.vector(rule)
    return vector.rows(Mark.NULL) & ~vector.rows(Mark.FAILED)


def _true(data: MappedData, rule: rules.Rule) -> Mask:
    return counts.true_rows(data.data, rule)


def _dropped(data: MappedData, row_filter: rules.Filter) -> Mask:
    return data.data.matches(row_filter)


def _unmatched(data: MappedData, match: rules.Match) -> Mask:
    return data.data.matched(match).is_unmatched


def _unmapped(arrival: Arrival, column: SilverColumn, rule: rules.Rollup) -> Iterator[DataFinding]:
    before, after = arrival.before, arrival.after
    now = after.data.vector(rule).rows(Mark.UNMAPPED) & after.survivors
    if not now.any():
        return
    words = f"{quoted(column.name)} is {quoted(rule.unmapped)} on"
    level: FindingLevel = "unusual"
    rows, values = now, after.data.groups((rule.of,)).ids
    if before and arrival.in_both([column]):
        was = before.data.vector(rule).rows(Mark.UNMAPPED) & before.survivors
        ids = numbered_together(before.data.vector(rule.of), after.data.vector(rule.of)).ids
        held, values = np.unique(ids[: before.row_count][was]), ids[before.row_count :]
        rows, level = now & ~np.isin(values, held), "breaking"
        if len(held) >= CATCH_ALL_VALUES or not rows.any():
            fate = _Fate("unmapped", column.name, rule.sources, words, lambda data: now if data is after else was)
            yield from _dead_end(arrival, fate)
            return
    elif (now & arrival.is_paired).any():  # the earlier data has the column under another name
        level = "note"
    message = (
        f"{words} {_share_of(arrival, rows, after.survivors)}: its table lacks "
        f"{counted(len(np.unique(values[rows])), 'value')}. Add the missing lines to the map."
    )
    files = arrival.files_with(rows)
    yield arrival.finding("unmapped", level, message, rows, subject=column.name, columns=rule.sources, files=files)


def _dead_end(arrival: Arrival, fate: _Fate) -> Iterator[DataFinding]:
    before, among = arrival.before, fate.among(arrival.after)
    rows = fate.rows(arrival.after) & among
    if not rows.any():
        return
    level: FindingLevel = "note"
    earlier = ""
    if before:
        was = fate.rows(before) & fate.among(before)
        usual, rows = UsualShare.among(was, fate.among(before)), rows & ~arrival.earlier(was)
        is_on_held_rows = (rows & arrival.is_paired & ~arrival.added).any()
        if usual.rows and not is_on_held_rows and (moved := list(_moved_share(arrival, fate))):
            yield from moved
            return
        level, earlier = "unusual" if is_on_held_rows or not usual.rows else "note", f", against {usual}"
    if rows.any():
        message, files = f"{fate.words} {_share_of(arrival, rows, among)}{earlier}.", arrival.files_with(rows)
        yield arrival.finding(fate.kind, level, message, rows, subject=fate.subject, columns=fate.columns, files=files)


def _share_of(arrival: Arrival, rows: Mask, among: Mask) -> str:
    whole, noun = (among & arrival.added, "new row") if arrival.added[rows].all() else (among, "row")
    return f"{count(rows):,} of {counted(count(whole), noun)} ({wording.percent(count(rows), count(whole))})"


def _moved_share(arrival: Arrival, fate: _Fate) -> Iterator[DataFinding]:
    before, after = arrival.before, arrival.after
    assert before
    rows_in, among = cache(fate.rows), fate.among(after)
    if fate.kind != "flagged" and not rows_in(after).any():
        return
    usual = UsualShare.among(rows_in(before), fate.among(before))

    def marked(data: MappedData, positions: Integers) -> Mask:
        return rows_in(data)[positions]

    def is_blank(marks: Mask) -> bool:
        is_of_a_column = fate.kind in ("missing", "filled") and usual.of > 0
        return is_of_a_column and bool(marks.all()) and len(marks) * (1 - usual.share) >= LEAST_ROWS

    def is_odd(marks: Mask) -> bool:
        is_rare = fate.kind == "flagged" and usual.is_far_undercut(marks)
        return is_blank(marks) or usual.is_far_exceeded(marks) or is_rare

    odd = find_odd(arrival, among & arrival.added, marked, is_odd)
    held = among & arrival.is_paired & ~arrival.added
    if odd is None and arrival.may_have_changed and (rows_in(after) != arrival.earlier(rows_in(before)))[held].any():
        odd = find_odd(arrival, among, marked, is_odd)
    if odd:
        yield _share_finding(fate, odd, usual, is_blank(odd.measured))


def _share_finding(fate: _Fate, odd: OddRows, usual: UsualShare, is_blank: bool) -> DataFinding:
    rows = count(odd.measured)
    share = f"all {odd.words}" if is_blank else f"{rows:,} of {odd.words} ({wording.percent(rows, len(odd.measured))})"
    kind: FindingKind = "column_blank" if is_blank else fate.kind
    message = f"{fate.words} {share}, against {usual}."
    return odd.finding(kind, message, odd.measured, subject=fate.subject, columns=fate.columns)
