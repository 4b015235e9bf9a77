"""What each lookup does to the rows, and the blockers that only the rows of both tables can show."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

import numpy as np

from seshat_engine.dryrun import counts
from seshat_engine.dryrun.arithmetic import total
from seshat_engine.dryrun.cache import COUNTS
from seshat_engine.dryrun.evaluator import Evaluator
from seshat_engine.dryrun.vectors import Mark, Mask
from seshat_engine.maps import rules
from seshat_engine.maps.blockers import FixStep, blocker, quoted
from seshat_engine.maps.outcome import Blocker, LookupEffect
from seshat_engine.maps.plan import Plan, PlannedLookup, SilverColumn
from seshat_engine.plurals import counted, join_names


def matched_rows(data: Evaluator, match: rules.Match, filters: counts.Filters) -> Mask:
    return data.survivors(filters) & ~data.matched(match).is_unmatched


def unmatched_rows(data: Evaluator, match: rules.Match, filters: counts.Filters, drops: bool = False) -> Mask:
    """Those that stay or, if the lookup drops them, all of them, as a filter counts."""
    unmatched = data.matched(match).is_unmatched
    return unmatched if drops else unmatched & data.survivors(filters)


def ambiguous_rows(data: Evaluator, match: rules.Match, filters: counts.Filters) -> Mask:
    return data.survivors(filters) & data.matched(match).is_ambiguous


def effect(data: Evaluator, plan: Plan, lookup: PlannedLookup, measures: Sequence[SilverColumn]) -> LookupEffect:
    if (match := lookup.match) is None:
        return LookupEffect(id=lookup.id, table=lookup.table, was_tried=False)
    filters, (other, their_plan) = counts.filters_of(plan), data.other(lookup.table)
    drops = lookup.unmatched == "drop"
    sums = {one.name: _sums(data, one.rule, match, filters, drops) for one in measures}
    return LookupEffect(
        id=lookup.id,
        table=lookup.table,
        matched=int(np.count_nonzero(matched_rows(data, match, filters))),
        unmatched=int(np.count_nonzero(unmatched_rows(data, match, filters, drops))),
        other_rows=int(np.count_nonzero(other.survivors(counts.filters_of(their_plan)))),
        sums_matched={name: matched for name, (matched, _) in sums.items()},
        sums_unmatched={name: unmatched for name, (_, unmatched) in sums.items()},
    )


def blockers(data: Evaluator, plan: Plan) -> Iterator[Blocker]:
    filters = counts.filters_of(plan)
    for lookup in plan.lookups:
        if lookup.match:
            for found in (*_match_blockers(data, plan, lookup, lookup.match), *_misfits(data, plan, lookup)):
                yield found.model_copy(update={"lookup_id": lookup.id})
    for column in plan.columns:
        matches = only_lookups_in(column.rule) if column.is_measure and column.rule.type.is_number else []
        if rows := min((_repeats(data, match, filters) for match in matches), default=0):
            message = (
                f"{quoted(column.name)} is a measure taken from {join_names(match.table for match in matches)}, and "
                f"{counted(rows)} would add it up again. Take it off the measures, and spread it over the rows that "
                "share it."
            )
            yield blocker("repeated_measure", FixStep.DERIVE, message, rows=rows)


def _match_blockers(data: Evaluator, plan: Plan, lookup: PlannedLookup, match: rules.Match) -> Iterator[Blocker]:
    subject, filters = f"The lookup {quoted(lookup.id)}", counts.filters_of(plan)
    if surplus := data.matched(match).surplus_rows:
        message = (
            f"{subject} needs one row of {match.table} for each {', '.join(match.their_key)}, and that repeats on "
            f"{counted(surplus)}. Match on more columns or as of a date, or drop the repeats there in step 5."
        )
        rows = int(np.count_nonzero(ambiguous_rows(data, match, filters)))
        yield blocker("lookup_not_unique", FixStep.FILTERS, message, rows=rows or None)
    unmatched = unmatched_rows(data, match, filters)
    if lookup.unmatched == "block" and (unmatched & ~_blocked_earlier(data, plan, match)).any():
        rows = int(np.count_nonzero(unmatched))
        message = (
            f"{subject} finds no row of {match.table} for {counted(rows)}. "
            "Clean the matched columns alike, or keep or drop those rows."
        )
        yield blocker("lookup_unmatched", FixStep.FILTERS, message, rows=rows)


def _blocked_earlier(data: Evaluator, plan: Plan, match: rules.Match) -> Mask:
    """The rows that lack their key because a lookup before this one blocks on them. That one has the blocker."""
    rows, before = np.zeros(data.row_count, np.bool_), list(match.walk())[1:]
    for lookup in plan.lookups:
        if lookup.match and lookup.unmatched == "block" and lookup.match in before:
            rows |= data.matched(lookup.match).is_unmatched
    return rows


def _misfits(data: Evaluator, plan: Plan, lookup: PlannedLookup) -> Iterator[Blocker]:
    """A value that does not cast in the other table would pass for a missing one here."""
    assert lookup.match is not None
    other, their_plan = data.other(lookup.table)
    taken = (one.rule for one in plan.columns if isinstance(one.rule, rules.Taken))
    names = {*lookup.match.their_key, *(one.column for one in taken if one.match == lookup.match)}
    for column in their_plan.columns:
        marks = counts.marks(other, column.rule, counts.filters_of(their_plan)) if column.name in names else {}
        if rows := marks.get(Mark.FAILED) or marks.get(Mark.LOSSY):
            message = (
                f"The lookup {quoted(lookup.id)} reads {lookup.table}.{column.name}, which does not fit its type on "
                f"{counted(rows)}. Mend that in the map of {lookup.table}."
            )
            yield blocker("lookup_blocked", FixStep.FILTERS, message)


def only_lookups_in(rule: rules.Operand) -> list[rules.Match]:
    """The lookups that alone give this number: it is taken, or computed from taken numbers and constants."""
    numbers = list(_numbers_in(rule))
    matches = [part.match for part in numbers if isinstance(part, rules.Taken)]
    return list(dict.fromkeys(matches)) if len(matches) == len(numbers) else []


def _numbers_in(term: rules.Operand) -> Iterator[rules.Rule]:
    if isinstance(term, rules.Formula):
        yield from _numbers_in(term.term)
    elif isinstance(term, rules.Operation):
        yield from (number for operand in term.operands for number in _numbers_in(operand))
    elif not isinstance(term, Decimal):
        yield term


@COUNTS.cached
def _repeats(data: Evaluator, match: rules.Match, filters: counts.Filters) -> int:
    their_rows = data.matched(match).their_rows[matched_rows(data, match, filters)]
    return len(their_rows) - int(np.count_nonzero(np.bincount(their_rows)))


@COUNTS.cached
def _sums(
    data: Evaluator, rule: rules.Rule, match: rules.Match, filters: counts.Filters, drops: bool
) -> tuple[Decimal, Decimal]:
    vector, unmatched = data.vector(rule), unmatched_rows(data, match, filters, drops)

    def over(rows: Mask) -> Decimal:
        return total(vector.values, counts.weights_of(vector, rows), rule.type)

    is_whole = not (unmatched & data.survivors(filters)).any()
    return counts.totals(data, rule, filters).after if is_whole else over(matched_rows(data, match, filters)), over(
        unmatched
    )
