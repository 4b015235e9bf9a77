"""Maps without the values that they name of masked columns. An old revision may name what was flagged later."""

from collections.abc import Collection, Iterable

from seshat_engine.maps import rules
from seshat_engine.maps.document import SourceMap


def concealed(maps: Iterable[SourceMap], masked: Collection[str]) -> list[SourceMap]:
    """Copies in which each such value is a numbered mark, the same in all of them, so a change still shows."""
    numbers: dict[str, int] = {}

    def mark(value: str) -> str:
        return f"hidden value {numbers.setdefault(value, len(numbers) + 1)}"

    copies = [source_map.model_copy(deep=True) for source_map in maps]
    for copy in copies:
        names = {alias for name in masked for alias in copy.names_for(name)}
        for rule in rules.all_rules(copy):
            rule.hide_values(names, mark)
    return copies
