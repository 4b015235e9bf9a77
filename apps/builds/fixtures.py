"""Keeps masked values out of transform tests, and real rows' values out of exports. It uses no database."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from seshat_engine.maps.rules import PlannedRule, Taken, Text, all_rules, built_on
from seshat_engine.record import Record
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.transform_tests import Cells, TransformTest

MADE_UP = "made-up"
MAX_ROWS = 50


class RealValues(Record):
    """The real values that a test was given when it was made from a row."""

    given: Cells = {}
    expected: Cells = {}
    looked_up: Cells = {}  # by `table.column`: the row's own values, where they are matched

    @classmethod
    def of(cls, test: TransformTest, blueprint: Blueprint, masked: Collection[str]) -> "RealValues":
        """Collects the test's real values. Personal columns hold stand-ins, so they are left out."""
        stood_in = {*masked, *blueprint.personal_names}
        given = {name: text for row in test.given for name, text in row.items() if name not in stood_in}
        real = exposing_columns(blueprint, given)
        expected = {name: row[name] for row in test.expected for name in real & row.keys()}
        matched = _labels(exposing_matches(blueprint, given))
        looked_up = {name: row[name] for row in _other_rows(test) for name in matched & row.keys()}
        return cls(given=given, expected=expected, looked_up=looked_up)

    def still_in(self, test: TransformTest, blueprint: Blueprint) -> list[str]:
        """The columns in which the test still holds these values. Values that the map names do not count."""
        if not self.given:
            return []
        named = _named_for_each_column(blueprint)
        given = {name: text for name, text in self.given.items() if _folded(text) not in ("", *named(name))}
        if not given:
            return []
        real = exposing_columns(blueprint, given)
        known = {"", "true", "false", *map(_folded, _named_by_the_map(blueprint, self.given))}
        expected = {name: text for name, text in self.expected.items() if name in real and _folded(text) not in known}
        looked_up = {name: text for name, text in self.looked_up.items() if _folded(text) not in known}
        return (
            _columns_holding(test.given, given)
            or _columns_holding(_other_rows(test), looked_up)
            or _columns_holding(test.expected, expected)
        )


def exposing_columns(blueprint: Blueprint, masked: Collection[str]) -> set[str]:
    """The silver columns through which a masked column's value would show."""
    masked, matches = _as_mapped(blueprint, masked), exposing_matches(blueprint, masked)
    return {
        column.name
        for column in blueprint.plan.columns
        if not masked.isdisjoint(column.rule.sources)
        or (isinstance(column.rule, Taken) and (column.rule.match.table, column.rule.column) in matches)
    }


def exposing_matches(blueprint: Blueprint, masked: Collection[str]) -> set[tuple[str, str]]:
    """Each table and column that a masked column is matched against. A test has the value there, not its hash."""
    masked = _as_mapped(blueprint, masked)
    return {
        (match.table, theirs)
        for match in blueprint.matches.values()
        for ours, theirs in zip((*match.ours, match.as_of), match.their_key, strict=False)
        if any(isinstance(part, Text) and part.source in masked for part in _own_parts(ours))
    }


def _own_parts(rule: PlannedRule | None) -> Iterator[PlannedRule]:
    """A taken value is the other table's, whatever it was found by."""
    if isinstance(rule, Taken):
        matched = dict(zip(rule.match.their_key, (*rule.match.ours, rule.match.as_of), strict=False))
        yield from _own_parts(matched.get(rule.column))
    elif rule:
        yield rule
        yield from (part for child in rule.children for part in _own_parts(child))


def _as_mapped(blueprint: Blueprint, masked: Collection[str]) -> set[str]:
    unpivot = blueprint.source_map.unpivot
    return {*masked, unpivot.value_to} if unpivot and any(name in masked for name in unpivot.columns) else set(masked)


def _other_rows(test: TransformTest) -> list[Cells]:
    """The rows of the tables that are looked up, with each cell named `table.column`."""
    return [{f"{table}.{name}": row[name] for name in row} for table, rows in test.looked_up.items() for row in rows]


def _labels(columns: set[tuple[str, str]]) -> set[str]:
    return {f"{table}.{name}" for table, name in columns}


def concealed(test: TransformTest, blueprint: Blueprint, columns: Collection[str]) -> TransformTest:
    """The test without the values of columns that were flagged after it was saved. Equal values stay equal."""
    held = dict.fromkeys(text for row in test.given for name, text in row.items() if name in columns and _folded(text))
    matched = exposing_matches(blueprint, columns)
    labels = _labels(matched)
    held |= dict.fromkeys(row[name] for row in _other_rows(test) for name in row if name in labels and row[name])
    if not held:
        return test
    stand_ins = {text: f"{MADE_UP}-{number}" for number, text in enumerate(held, 1)}
    safe = set(blueprint.silver.columns) - exposing_columns(blueprint, columns)
    return TransformTest(
        name=test.name,
        given=[
            {name: stand_ins.get(text, text) if name in columns else text for name, text in row.items()}
            for row in test.given
        ],
        expected=[{name: text for name, text in row.items() if name in safe} for row in test.expected],
        looked_up={
            table: [
                {name: stand_ins.get(text) if (table, name) in matched else text for name, text in row.items()}
                for row in rows
            ]
            for table, rows in test.looked_up.items()
        },
    )


def columns_with_real_values(
    test: TransformTest, blueprint: Blueprint, masked: Collection[str], started_from: TransformTest | None
) -> list[str]:
    """The masked columns whose values lack the made-up marker. Checking them against the snapshot would leak."""
    silver = exposing_columns(blueprint, masked) | _labels(exposing_matches(blueprint, masked))
    known = {*_named_by_the_map(blueprint, masked), "true", "false"}
    if started_from:
        known |= {text for _, text in _guarded_cells(started_from, masked, silver)}
    typed = _guarded_cells(test, masked, silver)
    return sorted({name for name, text in typed if text not in known and MADE_UP not in text.lower()})


def _guarded_cells(test: TransformTest, masked: Collection[str], silver: Collection[str]) -> Iterator[tuple[str, str]]:
    for rows, names in (test.given, masked), ([*test.expected, *_other_rows(test)], silver):
        cells = ((name, (text or "").strip()) for row in rows for name, text in row.items() if name in names)
        yield from ((name, text) for name, text in cells if text)


def _named_by_the_map(blueprint: Blueprint, masked: Collection[str]) -> Iterator[str]:
    names = built_on(blueprint.source_map, masked)
    return (value for rule in all_rules(blueprint.source_map) for value in rule.named_values(names))


def _named_for_each_column(blueprint: Blueprint) -> Callable[[str], set[str]]:
    """Asking every rule about every column is slow on a wide table, so each is asked about those that it reads."""
    of_any: set[str] = set()
    of_one: dict[str, set[str]] = defaultdict(set)
    for rule in all_rules(blueprint.source_map):
        of_any.update(map(_folded, rule.named_values(())))
        for name in rule.inputs:
            of_one[name].update(map(_folded, rule.named_values({name})))
    return lambda name: of_any | of_one[name]


def _columns_holding(rows: list[Cells], values: Cells) -> list[str]:
    return [name for name, text in values.items() if any(_folded(row.get(name)) == _folded(text) for row in rows)]


def _folded(text: str | None) -> str:
    return (text or "").strip().casefold()
