"""Which columns have left a table's source, and which arrived that could be them under a new name."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet
from pydantic_core import to_json

from apps.profiling.models import ProfileRun
from apps.sources.columns import former_names
from apps.sources.holdings import Holdings
from apps.sources.models import Delivery, Table
from apps.sources.readings import reading_of
from apps.workflow.state import TableState
from seshat_engine.maps.renaming import Names, composed
from seshat_engine.profile.model import Profile
from seshat_engine.readers.folding import after_renames, match_names


@dataclass(frozen=True)
class ColumnMoves:
    """All names are as the renames that were declared make them, whether or not those have been carried yet."""

    state: TableState

    @cached_property
    def waiting(self) -> Names:
        return composed({old: new} for old, new in self._waiting)

    @cached_property
    def options(self) -> dict[str, list[str]]:
        """For each column that left, those that it may have become. They came later, and never beside it."""
        first: dict[str, int] = {}
        for place, layout in enumerate(self._layouts):
            first = dict.fromkeys(layout, place) | first
        first = {name: first[name] for name in self._in_data if name not in self._added}
        in_all = set(first).intersection(*self._layouts)
        found = {}
        for old in self._known:
            if old not in in_all:
                beside = self._beside(old)
                found[old] = [name for name, at in first.items() if at > first.get(old, -1) and name not in beside]
        for name, former in self.come_back.items():
            found[name] = [former, *found.get(name, ())]
        return {old: names for old, names in found.items() if names}

    @cached_property
    def come_back(self) -> dict[str, str]:
        """The columns that the newest file has under a former name. It is read all the same, so this is optional."""
        formers = [one for one in former_names(self.state.table) if one.name not in self._in_data]
        held = Holdings(self.state.table).held if formers else []
        header = {name for upload in held[-1].uploads.all() for name in reading_of(upload).header} if held else set()
        return {one.now: one.name for one in formers if one.name in header and one.now in self._in_data}

    @cached_property
    def _in_data(self) -> dict[str, None]:
        return dict.fromkeys(name for layout in self._layouts for name in layout)

    @property
    def has_unprofiled_files(self) -> bool:
        return bool(self._unprofiled)

    @cached_property
    def _waiting(self) -> list[tuple[str, str]]:
        return list(self.state.table.renames.filter(is_carried=False).values_list("old", "new"))

    @property
    def _added(self) -> Collection[str]:
        return self.state.table.added_columns

    @cached_property
    def _known(self) -> list[str]:
        names = list(self._in_data)
        if self.state.is_profiled:
            source_map = self.state.draft.source_map
            made = source_map.unpivot.makes if source_map.unpivot else ()
            names += [self.waiting.get(name, name) for name in sorted(source_map.source_names) if name not in made]
        return [name for name in dict.fromkeys(names) if name not in self._added]

    @cached_property
    def _layouts(self) -> list[list[str]]:
        """The columns of each file, the oldest first. A warehouse's table is one file."""
        profiled = _layouts_of(self.state.draft.run.counts) if self.state.is_profiled else []
        return [*(after_renames(layout, self._waiting) for layout in profiled), *self._unprofiled]

    @cached_property
    def _unprofiled(self) -> list[list[str]]:
        run = self.state.draft.run if self.state.is_profiled else None
        snapshot, known = run and run.snapshot, list(run.counts.by_name) if run else []
        renames = list(self.state.table.renames.values_list("old", "new"))

        def is_profiled(one: Delivery) -> bool:
            is_earlier = snapshot and one.confirmed_at and one.confirmed_at < snapshot.created_at
            return bool(snapshot and is_earlier and one.number in snapshot.delivery_numbers)

        new = (one for one in Holdings(self.state.table).held if not is_profiled(one))
        headers = dict.fromkeys(tuple(reading_of(upload).header) for one in new for upload in one.uploads.all())
        return [match_names(after_renames(header, renames), known) for header in headers]

    def _beside(self, name: str) -> set[str]:
        layouts = [layout for layout in self._layouts if name in layout]
        if not layouts and (run := runs_with(self.state.table, name).last()):
            earlier = (layout for layout in _layouts_of(run.counts) if name in layout)
            layouts = [self._as_named_now(layout) for layout in earlier]
        if not layouts:  # a map that was imported or sent has a name that no data ever had
            return self.state.draft.source_map.source_names
        return {other for layout in layouts for other in layout}

    def _as_named_now(self, layout: list[str]) -> list[str]:
        return after_renames(layout, self.state.table.renames.values_list("old", "new"))


def runs_with(table: Table, name: str, *, without: str | None = None) -> QuerySet[ProfileRun]:
    """The profiles that have this column. They are searched as text, since a table may have thousands."""
    runs = table.profile_runs.select_related("snapshot").filter(counts_json__contains=_as_stored(name))
    return runs if without is None else runs.exclude(counts_json__contains=_as_stored(without))


def _as_stored(name: str) -> str:
    return f'{{"name":{to_json(name).decode()},"landed_type":'


def _layouts_of(profile: Profile) -> list[list[str]]:
    """Each different one once, in the order in which they came."""
    absent = dict.fromkeys(frozenset(part.absent_columns) for part in profile.parts) or [frozenset[str]()]
    return [[name for name in profile.by_name if name not in lacking] for lacking in absent]
