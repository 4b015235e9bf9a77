"""Tells the cells that someone edited in a column sheet from those that the map has changed since its download."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache

from seshat_engine.maps.cited_counts import has_figures
from seshat_engine.maps.column_cells import CLEANING, DECISION, NULL_TOKENS, REASON, Cells, cells_of
from seshat_engine.maps.document import SourceMap
from seshat_engine.plurals import join_names

_OVERWRITTEN = "Changed both in the sheet and in the map since the sheet was downloaded. The sheet's would apply: {}."
_NEWER = "Changed in the map since the sheet was downloaded, and left as the map has it: {}."
_DROPPED = "Dropped, so these cells of the sheet are not applied: {}."
_UNDATED = (
    "The sheet does not say which revision of this map it came from, so it may undo later edits. Check each of: {}."
)
_FOREIGN = "The sheet came from another map. Its reasons with figures are left out, and its placeholders only add: {}."
_MAX_NAMED = 20


class SheetMerge:
    def __init__(self, source_map: SourceMap, map_stamped: Callable[[str], SourceMap | None]) -> None:
        self._current = cells_of(source_map)
        self._cells_stamped = cache(lambda stamp: (found := map_stamped(stamp)) and cells_of(found))
        self._found: defaultdict[str, list[str]] = defaultdict(list)

    @property
    def warnings(self) -> list[str]:
        """They name columns and fields, never a cell's text, which may be a masked value."""
        return [warning.format(join_names(cells, _MAX_NAMED)) for warning, cells in self._found.items()]

    def edited_cells(self, name: str, cells: Cells, stamp: str) -> dict[str, str]:
        now, downloaded = self._current[name], (self._cells_stamped(stamp) or {}).get(name)
        differing = {field: text.strip() for field, text in cells.items() if text.strip() != now[field].strip()}
        if downloaded:
            edited = {field: text for field, text in differing.items() if text != downloaded[field].strip()}
            self._warn(_NEWER, name, [field for field in differing if field not in edited])
        else:
            edited = self._without_measurements(name, differing) if stamp else differing
        if edited.get(DECISION, now[DECISION]) == now[DECISION] == "drop":
            self._warn(_DROPPED, name, [field for field in edited if field in CLEANING])
            edited = {field: text for field, text in edited.items() if field not in CLEANING}
        if downloaded:
            self._warn(_OVERWRITTEN, name, [field for field in edited if downloaded[field] != now[field]])
        else:
            self._warn(_UNDATED, name, list(edited))
        return edited

    def _without_measurements(self, name: str, cells: dict[str, str]) -> dict[str, str]:
        kept = {field: text for field, text in cells.items() if not (field == REASON and has_figures(text))}
        if NULL_TOKENS in kept:
            kept[NULL_TOKENS] = f"{self._current[name][NULL_TOKENS]} | {kept[NULL_TOKENS]}"
        self._warn(_FOREIGN, name, [field for field in cells if kept.get(field) != cells[field]])
        return kept

    def _warn(self, warning: str, name: str, fields: list[str]) -> None:
        if fields:
            self._found[warning].append(f"{name} ({', '.join(fields).lower()})")
