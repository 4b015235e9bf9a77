"""The lists of texts and the value maps that several kinds of rule hold."""

from seshat_engine.maps.document import Remap
from seshat_engine.maps.rules.scope import Unrunnable, require_known_keys
from seshat_engine.values import clean

ValueTable = tuple[tuple[str, str | None], ...]  # from, to; no `from` repeats


def distinct_texts(written: list[str]) -> tuple[str, ...]:
    return tuple(sorted({text for one in written if (text := clean(one))}))


def remap_table(remaps: list[Remap]) -> ValueTable:
    table: dict[str, str | None] = {}
    for line, remap in enumerate(remaps, 1):
        require_known_keys(remap)
        if (old := clean(remap.old)) is None:
            raise Unrunnable(f"line {line} of its value_map is from a blank. Use a missing policy for blanks")
        if table.setdefault(old, clean(remap.new)) != clean(remap.new):
            raise Unrunnable(f"line {line} of its value_map contradicts an earlier line. Keep one of them")
    return tuple(table.items())
