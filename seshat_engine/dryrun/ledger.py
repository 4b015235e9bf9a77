"""The dry run itself: the plan's counts, and the blockers that only the data can show."""

from collections.abc import Collection, Iterator

import numpy as np

from seshat_engine.dryrun import counts, lookup_counts
from seshat_engine.dryrun.evaluator import Evaluator, evaluating
from seshat_engine.dryrun.joined import joined
from seshat_engine.dryrun.postgres_limits import limit_blockers
from seshat_engine.dryrun.unpivoted import UnpivotedRows, landed_rows, mapped_rows
from seshat_engine.dryrun.vectors import Mark
from seshat_engine.maps import rules
from seshat_engine.maps.blockers import FixStep, blocker, quoted
from seshat_engine.maps.checks import in_step_order
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Blocker, ColumnEffect, DimensionEffect, FilterEffect, KeyCheck, Outcome
from seshat_engine.maps.plan import Plan, PlannedDimension, SilverColumn
from seshat_engine.maps.rules import Filter
from seshat_engine.maps.unpivot.checks import checked_source
from seshat_engine.plurals import counted
from seshat_engine.progress import SILENT, Progress
from seshat_engine.snapshot import SnapshotFile


def dry_run(
    snapshot: SnapshotFile, source_map: SourceMap, *, masked: Collection[str] = (), progress: Progress = SILENT
) -> Outcome:
    """Tries the map on every row. The outcome reveals no value of the `masked` columns, which await a ruling."""
    landed = joined(snapshot)
    plan, blockers = checked_source(
        source_map, landed.positions, masked=masked, others=landed.maps, unruled=landed.unruled
    )
    with evaluating(mapped_rows(landed, source_map.unpivot), progress) as data:
        blockers += [*_unreadable(landed, source_map), *limit_blockers(data, source_map, plan)]
        return _OutcomeBuilder(data, plan, frozenset(masked), blockers).outcome()


class _OutcomeBuilder:
    def __init__(self, data: Evaluator, plan: Plan, masked: frozenset[str], blockers: list[Blocker]) -> None:
        self._data, self._plan, self._blockers = data, plan, blockers
        self._filters = counts.filters_of(plan)
        self._unmasked = [column for column in plan.columns if masked.isdisjoint(column.rule.sources)]
        self._measures = [column for column in self._unmasked if column.is_measure and column.rule.type.is_number]

    def outcome(self) -> Outcome:
        data, plan, filters = self._data, self._plan, self._filters
        data.report(0, len(plan.columns))
        silver_rows = int(np.count_nonzero(data.survivors(filters)))
        columns, totals = {}, {}
        for done, column in enumerate(plan.columns, 1):
            columns[column.name] = self._column(column)
            if column in self._measures:
                totals[column.name] = counts.totals(data, column.rule, filters)
            data.report(done, len(plan.columns))
        self._check_numberings(silver_rows)
        self._blockers += [*lookup_counts.blockers(data, plan), *_latest_blockers(data, plan)]
        day = plan.fact_date if plan.fact_date in self._unmasked else None
        flags = [column for column in self._unmasked if counts.is_flag(column.rule)]
        key, dimensions = self._key(), {one.name: self._dimension(one) for one in plan.dimensions}
        rows, landed = data.snapshot, landed_rows(data.snapshot)
        # The kit proves the key on the table as it landed, which lacks the columns that an unpivot makes.
        made = rows.positions.keys() - landed.positions.keys()
        key_sources = tuple(
            dict.fromkeys(one.source for one in plan.key or () if one.source and one.source not in made)
        )
        return Outcome(
            source_rows=landed.row_count,
            unpivot=rows.effect if isinstance(rows, UnpivotedRows) else None,
            dropped_rows=data.row_count - silver_rows,
            silver_rows=silver_rows,
            lookups=[lookup_counts.effect(data, plan, one, self._measures) for one in plan.lookups],
            filters=self._filter_effects(),
            key=key,
            source_key=counts.source_key(data, key_sources) if self._can_prove(key_sources) else None,
            sums={name: found.after for name, found in totals.items()},
            sums_before={name: found.before for name, found in totals.items()},
            sums_dropped={name: found.dropped for name, found in totals.items()},
            sums_filled={name: found.filled for name, found in totals.items()},
            flags={column.name: counts.flagged(data, column.rule, filters) for column in flags},
            columns=columns | {numbering.name: ColumnEffect() for numbering in plan.numberings},
            dimensions=dimensions,
            date_span=counts.day_span(data, day.rule, plan.calendar_zone, filters) if day else None,
            blockers=in_step_order(self._blockers),
        )

    def _can_prove(self, sources: tuple[str, ...]) -> bool:
        readable = {column.name for column in self._data.snapshot.info.columns if column.readable}
        return bool(sources) and readable.issuperset(sources)

    def _filter_effects(self) -> list[FilterEffect]:
        alone = counts.matched_once(self._data, self._plan)

        def effect(name: str, row_filter: Filter | None) -> FilterEffect:
            if row_filter is None:
                return FilterEffect(id=name, matched=0, only_this=0, was_tried=False)
            rows = self._data.matches(row_filter)
            sums = {one.name: counts.total_matched(self._data, one.rule, row_filter) for one in self._measures}
            matched, only_this = int(np.count_nonzero(rows)), int(np.count_nonzero(rows & alone))
            return FilterEffect(id=name, matched=matched, only_this=only_this, sums=sums)

        return [effect(name, row_filter) for name, row_filter in self._plan.filters]

    def _column(self, column: SilverColumn) -> ColumnEffect:
        marks = counts.marks(self._data, column.rule, self._filters)
        self._blockers += _value_blockers(column, marks)
        if column == self._plan.fact_date and (rows := marks[Mark.NULL]):
            advice = "Filter those rows out, or use another date."
            if isinstance(column.rule, rules.Taken):
                advice = (
                    f"It comes from {column.rule.match.table}: drop the rows with no match there, or use another date."
                )
            message = f"{_name_of(column)} feeds the calendar but is missing on {counted(rows)}. {advice}"
            self._blockers.append(_column_blocker(column, "fact_date_missing", FixStep.FILTERS, message, rows))
        return ColumnEffect(
            nulls=marks[Mark.NULL],
            filled=marks[Mark.FILLED],
            remapped=marks[Mark.REMAPPED],
            unmapped=marks[Mark.UNMAPPED],
            rounded=counts.rounded(self._data, column.rule, self._filters),
        )

    def _key(self) -> KeyCheck | None:
        if (key := self._plan.key) is None:
            return None
        check = counts.key_check(self._data, counts.rules_of(key), self._plan.key_has_occurrence, self._filters)
        if not check.is_unique:
            faults = [f"repeats on {counted(check.surplus_rows)}"] if check.surplus_rows else []
            faults += [f"is incomplete on {counted(check.missing)}"] if check.missing else []
            message = (
                f"After cleaning, the key ({', '.join(column.name for column in key)}) {' and '.join(faults)}. "
                "Choose other columns for it, or filter those rows out."
            )
            source, rows = key[0].source if len(key) == 1 else None, check.surplus_rows or check.missing
            self._blockers.append(blocker("key_not_unique", FixStep.KEY, message, source, rows))
        return check

    def _check_numberings(self, silver_rows: int) -> None:
        for numbering in self._plan.numberings:
            largest, limit = silver_rows, numbering.type.bounds[1]
            if largest > limit and numbering.kind == "occurrence" and self._plan.key:
                largest = counts.most_occurrences(self._data, counts.rules_of(self._plan.key), self._filters)
            if largest > limit:
                message = f"{quoted(numbering.name)} counts past what a {numbering.type} holds. Make it a bigint."
                self._blockers.append(blocker("cast_failure", FixStep.DERIVE, message))

    def _dimension(self, dimension: PlannedDimension) -> DimensionEffect:
        key, others = counts.rules_of(dimension.key), counts.rules_of(dimension.others)
        effect, fan_outs = counts.dimension_counts(self._data, key, others, self._filters)
        for column, (members, rows) in zip(dimension.others, fan_outs, strict=True):
            if members and dimension.remedy is None:
                message = (
                    f"In {quoted(dimension.name)}, {quoted(column.name)} has several values for "
                    f"{counted(members, 'member')}. Add it to the dimension's key, keep the latest or the commonest "
                    "value, or carry it on the fact."
                )
                self._blockers.append(_column_blocker(column, "dimension_fan_out", FixStep.COLUMNS, message, rows))
        return effect


def _column_blocker(column: SilverColumn, code: str, step: FixStep, message: str, rows: int) -> Blocker:
    return blocker(code, step, message, column.source, rows).model_copy(update={"silver_name": column.name})


def _name_of(column: SilverColumn) -> str:
    return quoted(column.name if column.is_derived else column.source)


def _latest_blockers(data: Evaluator, plan: Plan) -> Iterator[Blocker]:
    for name, rule in plan.filters:
        if not isinstance(rule, rules.Superseded):
            continue
        latest, subject = data.latest_rows(rule), f"Filter {quoted(name)} cannot tell the latest row"
        if rows := int(np.count_nonzero(latest.unfit)):
            message = (
                f"{subject}: on {counted(rows)}, a value that it goes by does not fit its type. "
                "Change the type or format, or list those values as null tokens."
            )
            yield blocker("cast_failure", FixStep.FILTERS, message, rows=rows).model_copy(update={"filter_id": name})
        elif rows := int(np.count_nonzero(latest.tied)):
            message = (
                f"{subject}: {counted(rows)} tie for last and differ. "
                "Add a column that orders them, such as a sequence number."
            )
            yield blocker("latest_is_tied", FixStep.FILTERS, message, rows=rows).model_copy(update={"filter_id": name})


def _advice_on_misfits(rule: rules.Rule) -> str:
    match rule:
        case rules.Formula() | rules.Share():
            return "Choose a wider type"
        case rules.Converted(of=rules.JsonField()):
            return "The text may not be JSON, or the field may be an object or a list. Check its path, type and format"
        case rules.Converted():
            return "Change its type or format, list those values as null tokens, or filter the rows out"
    return "Change its type or its value_map"


def _value_blockers(column: SilverColumn, marks: dict[Mark, int]) -> Iterator[Blocker]:
    step = FixStep.DERIVE if column.is_derived else FixStep.COLUMNS
    name, silver_type = _name_of(column), column.rule.type
    if rows := marks[Mark.FAILED]:
        advice = "Change its type or format, remap those values, list them as null tokens, or filter the rows out"
        if column.is_derived:
            advice = _advice_on_misfits(column.rule)
        message = f"{name} does not fit {silver_type} on {counted(rows)}. {advice}."
        yield _column_blocker(column, "cast_failure", step, message, rows)
    if rows := marks[Mark.LOSSY]:
        message = (
            f"As {silver_type}, {name} would be rounded or lose leading zeros on {counted(rows)}. "
            "Allow more decimal places, have it rounded, say that its zeros only pad it, or keep it as text."
        )
        yield _column_blocker(column, "lossy_cast", step, message, rows)
    if (rows := marks[Mark.COLLIDES]) and isinstance(column.rule, rules.Share):
        message = (
            f"{name} spreads an amount that differs between the rows that should share it, on {counted(rows)}. "
            "Choose the columns within which it repeats."
        )
        yield _column_blocker(column, "amount_not_repeated", step, message, rows)
    elif rows:
        message = f"The sentinel of {name} is a real value on {counted(rows)}. Choose another, or make it a null token."
        yield _column_blocker(column, "sentinel_collision", step, message, rows)


def _unreadable(snapshot: SnapshotFile, source_map: SourceMap) -> Iterator[Blocker]:
    """Blocks the use of an unreadable column. It lands as NULLs, so rules on it would pass without being tried."""
    used = {column.source_name for column in source_map.kept}
    used |= {name for rule in rules.column_uses(source_map) for name in rule.inputs}
    used.update(source_map.unpivot.columns if source_map.unpivot else ())
    used |= {one.derived_from for one in source_map.derived_columns if isinstance(one.derived_from, str)}
    for column in snapshot.info.columns:
        if not column.readable and column.name in used:
            message = f"The connection may not read {quoted(column.name)}. Have access granted, or stop using it."
            yield blocker("unreadable_column", FixStep.KEEP, message, column.name)
