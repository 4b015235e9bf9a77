"""Every blocker that can be found without data."""

from collections import Counter
from collections.abc import Collection, Iterator

from seshat_engine.maps.blockers import FixStep, blocker, quoted
from seshat_engine.maps.document import RETURN_FLAG, SourceMap
from seshat_engine.maps.outcome import Blocker
from seshat_engine.maps.plan import Plan, resolve
from seshat_engine.maps.rules.scope import Others
from seshat_engine.maps.star_checks import star_blockers
from seshat_engine.maps.types import is_snake_case, is_valid_name, parse_missing_policy, parse_number, parse_type


def static_blockers(
    source_map: SourceMap, column_names: Collection[str], *, masked: Collection[str] = ()
) -> list[Blocker]:
    return checked_plan(source_map, column_names, masked=masked)[1]


def checked_plan(
    source_map: SourceMap,
    column_names: Collection[str],
    *,
    masked: Collection[str] = (),
    others: Others | None = None,
    unruled: Collection[str] = (),
) -> tuple[Plan, list[Blocker]]:
    plan, unrunnable = resolve(source_map, column_names, masked=masked, others=others, unruled=unruled)
    found = [
        *_check_coverage(source_map, column_names),
        *_check_key(source_map, plan),
        *_check_personal_data(source_map, plan),
        *_check_names(source_map),
        *_check_measures(source_map, plan),
        *unrunnable,
        *_check_returns(source_map, plan),
        *star_blockers(source_map, plan),
    ]
    return plan, in_step_order(found)


def in_step_order(blockers: list[Blocker]) -> list[Blocker]:
    return sorted(dict.fromkeys(blockers), key=lambda found: found.step or 0)


def _check_coverage(source_map: SourceMap, column_names: Collection[str]) -> Iterator[Blocker]:
    mapped, present = Counter(column.source_name for column in source_map.columns), set(column_names)
    unpivoted = set(source_map.unpivot.columns if source_map.unpivot else ())
    for name in column_names:
        if name not in mapped:
            can_be_unpivoted = source_map.unpivot and name not in source_map.unpivot.makes
            advice = "Unpivot it, keep it or drop it" if can_be_unpivoted else "Keep it or drop it"
            message = f"{quoted(name)} is not in the map. {advice}."
            yield blocker("column_unmapped", FixStep.KEEP, message, name)
    for name, times in mapped.items():
        if name not in present:
            message = f"The source has no column {quoted(name)}. Remove it from the map, or declare a rename."
            if name in unpivoted:
                message = f"{quoted(name)} is unpivoted, so it is no column any more. Remove its entry from the map."
            yield blocker("unknown_column", FixStep.KEEP, message, name)
        if times > 1:
            yield blocker("duplicate_name", FixStep.KEEP, f"{quoted(name)} is in the map twice. Keep one entry.", name)


def _check_key(source_map: SourceMap, plan: Plan) -> Iterator[Blocker]:
    key = source_map.meta.primary_key
    generated = {numbering.name: numbering.kind for numbering in plan.numberings}
    silver = {column.rename_to for column in source_map.kept} | {column.name for column in source_map.derived_columns}
    dropped = {
        name: column.source_name
        for column in source_map.columns
        if not column.is_kept
        for name in (column.source_name, column.rename_to)
    }
    if all(name in generated for name in key):
        message = "The key names no column from the source. Choose the columns that identify a row."
        yield blocker("key_dropped", FixStep.KEY, message)
    elif "surrogate" in map(generated.get, key):
        message = "A surrogate cannot be part of the natural key. Take it out of meta.primary_key."
        yield blocker("key_dropped", FixStep.KEY, message)
    for name, times in Counter(key).items():
        if name not in silver:
            message = f"The key needs {quoted(name)}, which is not a kept column. Keep it, or choose another key."
            yield blocker("key_dropped", FixStep.KEY, message, dropped.get(name))
        if times > 1:
            yield blocker("duplicate_name", FixStep.KEY, f"The key names {quoted(name)} twice. Name it once.")


def _check_personal_data(source_map: SourceMap, plan: Plan) -> Iterator[Blocker]:
    reasons = {deviation.id: deviation.reason for deviation in reversed(source_map.defaults.deviations)}
    copied = plan.copied_sources
    for column in source_map.columns:
        name, is_on_record = column.source_name, (reasons.get(column.deviation_ref or "") or "").strip()
        if column.pii and (column.is_kept or name in copied) and not is_on_record:
            message = (
                f"{quoted(name)} is personal data and reaches silver with no deviation on record. "
                "Drop it, or record why it is needed and name that deviation in deviation_ref."
            )
            yield blocker("pii_undecided", FixStep.PERSONAL, message, name)


def _check_names(source_map: SourceMap) -> Iterator[Blocker]:
    names: list[tuple[str | None, str | None, FixStep]] = [
        *((column.rename_to, column.source_name, FixStep.COLUMNS) for column in source_map.kept),
        *((column.name, None, FixStep.DERIVE) for column in source_map.derived_columns),
    ]
    seen = set()
    for name, source, step in names:
        if not is_valid_name(name):
            fault = "is reserved in SQL" if is_snake_case(name) else "is not snake_case of at most 63 bytes"
            issue = f"The silver name {quoted(name)} {fault}" if name else f"{quoted(source)} has no silver name"
            yield blocker("bad_name", step, f"{issue}. Give it a name such as order_date.", source)
        if name and name in seen:
            yield blocker("duplicate_name", step, f"Two columns are named {quoted(name)}. Rename one.", source)
        seen.add(name)
    if not is_snake_case(source_map.meta.table_id):
        yield blocker("bad_name", FixStep.KEY, "Set meta.table_id to the table's snake_case name.")
    for name, times in Counter(row_filter.id for row_filter in source_map.row_filters).items():
        if times > 1:
            yield blocker("duplicate_name", FixStep.FILTERS, f"Two filters have the id {quoted(name)}. Change one.")
    ids = Counter([*(lookup.id for lookup in source_map.lookups), *{one.id for one in source_map.row_filters}])
    for name in (name for name, times in ids.items() if times > 1):
        message = f"The id {quoted(name)} of a lookup is also that of another lookup, or of a filter. Change one."
        yield blocker("duplicate_name", FixStep.FILTERS, message)


def _check_measures(source_map: SourceMap, plan: Plan) -> Iterator[Blocker]:
    measures = {column.name: column for column in plan.columns if column.is_measure}
    for column in source_map.kept:
        name, policy = column.source_name, parse_missing_policy(column.missing_policy)
        if column.rename_to not in measures:
            continue
        if policy and policy.kind == "sentinel":
            message = f"A sentinel in the measure {quoted(name)} would be summed. Leave it NULL, or fill a real value."
            yield blocker("sentinel_on_measure", FixStep.COLUMNS, message, name)
        if (silver_type := parse_type(column.silver_type)) and not silver_type.is_number:
            message = f"The measure {quoted(name)} cannot be summed. Give it a numeric type, or place it elsewhere."
            yield blocker("bad_type", FixStep.COLUMNS, message, name)
    for measure in measures.values():
        if measure.is_derived and not measure.rule.type.is_number:
            message = f"The measure {quoted(measure.name)} cannot be summed. Take it off the fact's measures."
            yield blocker("bad_type", FixStep.DERIVE, message, measure.source)


def _check_returns(source_map: SourceMap, plan: Plan) -> Iterator[Blocker]:
    kept = [column for column in plan.columns if not column.is_derived]
    measures = {column.source for column in kept if column.is_measure}
    numbers = {column.source for column in kept if column.rule.type.is_number}
    for derived in source_map.derived_columns:
        if derived.name != RETURN_FLAG:
            continue
        tested = [condition.column for condition in derived.when] or [str(derived.derived_from)]
        by_sign = {
            condition.column
            for condition in derived.when
            if condition.column in numbers and condition.test.endswith("_than") and parse_number(condition.value) == 0
        } | {
            condition.column for condition in derived.when if (condition.test, condition.value) == ("starts_with", "-")
        }
        for name in tested:
            if name in measures | by_sign:
                message = (
                    f"is_return tests the amount in {quoted(name)}, but a negative amount may be a correction. "
                    "Derive it from the column that says what kind of transaction a row is."
                )
                yield blocker("returns_from_sign", FixStep.DERIVE, message, name)
