"""Maps without the values that they name of masked columns. An old revision may name what was flagged later."""

from collections.abc import Collection, Iterable

from seshat_engine.maps import rules
from seshat_engine.maps.document import Column, Condition, Remap, SourceMap


def concealed(maps: Iterable[SourceMap], masked: Collection[str]) -> list[SourceMap]:
    """Copies in which each such value is a numbered mark, the same in all of them, so a change still shows."""
    marks = _Marks()
    return [marks.over(source_map, masked) for source_map in maps]


class _Marks:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def over(self, original: SourceMap, masked: Collection[str]) -> SourceMap:
        source_map = original.model_copy(deep=True)
        names = {alias for name in masked for alias in rules.names_for(source_map, name)}
        for column in source_map.columns:
            if column.source_name in masked:
                self._column(column)
        for rule in source_map.row_filters:
            self._tests(rule.drop_when, names)
        for derived in source_map.derived_columns:
            if not names.isdisjoint(rules.inputs_of(derived)):
                self._tests(derived.when, names)
                self._remaps(derived.value_map)
                derived.rule = derived.rule and self._mark(derived.rule)
        return source_map

    def _column(self, column: Column) -> None:
        self._remaps(column.value_map)
        for values in (column.null_tokens, column.true_values, column.false_values):
            values[:] = map(self._mark, values)
        policy, text = rules.missing_rule(column)
        if text:
            column.missing_policy = f"{policy}:'{self._mark(text)}'"

    def _tests(self, tests: list[Condition], names: Collection[str]) -> None:
        for test in tests:
            if test.column in names:
                test.value, test.values = test.value and self._mark(test.value), list(map(self._mark, test.values))

    def _remaps(self, remaps: list[Remap]) -> None:
        for remap in remaps:
            remap.old, remap.new = self._mark(remap.old), self._mark(remap.new)

    def _mark(self, value: str) -> str:
        return f"hidden value {self._numbers.setdefault(value, len(self._numbers) + 1)}"
