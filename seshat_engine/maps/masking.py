"""Hides the values of masked columns in a map. An old revision may name values of a column flagged later."""

from collections.abc import Collection, Iterable

from seshat_engine.maps import rules
from seshat_engine.maps.document import SourceMap


def concealed(maps: Iterable[SourceMap], masked: Collection[str]) -> list[SourceMap]:
    """Copies the maps with each masked value replaced by a number, the same in all, so that changes still show."""
    numbers: dict[str, int] = {}

    def mark(value: str) -> str:
        return f"hidden value {numbers.setdefault(value, len(numbers) + 1)}"

    copies = []
    for source_map in maps:
        names = rules.built_on(source_map, masked)
        # Copying every column is slow on a wide table, so those that cannot change are shared with the original.
        copy = source_map.model_copy(update={"columns": []}).model_copy(deep=True)
        copy.columns = [
            one.model_copy(deep=True) if one.source_name in names or one.fill_from else one
            for one in source_map.columns
        ]
        copies.append(copy)
        for rule in rules.all_rules(copy):
            rule.hide_values(names, mark)
    return copies
