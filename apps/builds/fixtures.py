"""Keeps the real values of masked columns out of transform tests. Plain values in and out."""

from collections.abc import Collection, Iterator

from apps.engine.drafts import TransformTest
from apps.engine.drafts.blueprint import Blueprint
from apps.engine.maps.plan.rules import sources_of

MADE_UP = "made-up"
MOST_ROWS = 50


def guarded_silver(blueprint: Blueprint, masked: Collection[str]) -> set[str]:
    """The silver columns through which a masked column's value would show."""
    return {column.name for column in blueprint.plan.columns if not sources_of(column.rule).isdisjoint(masked)}


def concealed(test: TransformTest, blueprint: Blueprint, columns: Collection[str]) -> TransformTest:
    """The test without the values of columns that were flagged after it was saved. Equal values stay equal."""
    held = dict.fromkeys(text for row in test.given for name, text in row.items() if name in columns and _says(text))
    if not held:
        return test
    stand_ins = {text: f"{MADE_UP}-{number}" for number, text in enumerate(held, 1)}
    safe = set(blueprint.silver.columns) - guarded_silver(blueprint, columns)
    return TransformTest(
        name=test.name,
        given=[
            {name: stand_ins.get(text, text) if name in columns else text for name, text in row.items()}
            for row in test.given
        ],
        expected=[{name: text for name, text in row.items() if name in safe} for row in test.expected],
    )


def columns_with_real_values(
    test: TransformTest, blueprint: Blueprint, masked: Collection[str], started_from: TransformTest | None
) -> list[str]:
    """Looking a typed value up in the snapshot would tell whether it is there, so it must say that it is made up."""
    silver = guarded_silver(blueprint, masked)
    known = {*_named_by_the_map(blueprint, masked), "true", "false"}
    if started_from:
        known |= {text for _, text in _guarded_cells(started_from, masked, silver)}
    typed = _guarded_cells(test, masked, silver)
    return sorted({name for name, text in typed if text not in known and MADE_UP not in text.lower()})


def _guarded_cells(test: TransformTest, masked: Collection[str], silver: Collection[str]) -> Iterator[tuple[str, str]]:
    for rows, names in (test.given, masked), (test.expected, silver):
        yield from (
            (name, text.strip()) for row in rows for name, text in row.items() if name in names and text and _says(text)
        )


def _named_by_the_map(blueprint: Blueprint, masked: Collection[str]) -> Iterator[str]:
    source_map = blueprint.source_map
    conditions = [test for rule in source_map.row_filters for test in rule.drop_when]
    conditions += [test for derived in source_map.derived_columns for test in derived.when]
    for test in conditions:
        if test.column in masked:
            yield from (*test.values, test.value or "")
    for column in source_map.columns:
        if column.source_name in masked:
            yield from column.null_tokens
            yield from (text for remap in column.value_map for text in (remap.old, remap.new))
    for derived in source_map.derived_columns:
        yield from (text for remap in derived.value_map for text in (remap.old, remap.new))
        yield derived.unmapped_default or ""


def _says(text: str | None) -> bool:
    return bool(text and text.strip())
