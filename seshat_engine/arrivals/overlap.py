"""Where the new rows meet the rows that the table goes on holding: in keys, in whole rows and in days."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from seshat_engine.arrivals import wording
from seshat_engine.arrivals.arrival import Arrival
from seshat_engine.arrivals.mapped import MappedData, as_date, count
from seshat_engine.arrivals.scope import find_odd
from seshat_engine.arrivals.usual import UsualShare
from seshat_engine.arrivals.verdict import DataFinding, HeldOverlap
from seshat_engine.dryrun import counts
from seshat_engine.dryrun.vectors import Groups, Integers, Mask
from seshat_engine.maps.rules import Filter
from seshat_engine.plurals import counted
from seshat_engine.source import ADDED_COLUMNS

_COPIES = Filter(duplicates=True)


class OverlapCheck:
    def __init__(self, arrival: Arrival) -> None:
        self._arrival, self._after, self._added = arrival, arrival.after, arrival.added
        self._key = counts.rules_of(arrival.after.plan.key or ())
        self._key_sources = {name for rule in self._key for name in rule.sources}

    def figures(self) -> HeldOverlap:
        days = np.zeros(0) if self._after.days is None else self._after.days[self._on_held_days]
        return HeldOverlap(
            keys=count(self._with_held_keys),
            repeated_rows=count(self._repeated),
            on_held_days=len(days),
            first_day=as_date(days.min()) if len(days) else None,
            last_day=as_date(days.max()) if len(days) else None,
        )

    def findings(self) -> Iterator[DataFinding]:
        arrival, new = self._arrival, counted(count(self._added), "new row")
        if rows := count(self._repeated):
            yield self._repeats_finding(f"The table already holds an exact copy of {rows:,} of the {new}.")
        elif self._after.plan.key_has_occurrence:
            yield from self._repeats_within()
        if rows := count(self._with_held_keys):
            message = f"The table already holds the key of {rows:,} of the {new}."
            yield arrival.finding("key_overlap", "note", message, self._with_held_keys, columns=self._key_sources)
        if self._after.days is not None and len(days := self._after.days[self._on_held_days]):
            span = wording.day_range(days.min(), days.max())
            message = f"The table already holds rows for the days of {len(days):,} of the {new}, {span}."
            yield arrival.finding("day_overlap", "note", message, self._on_held_days)

    def _repeats_finding(self, fact: str) -> DataFinding:
        arrival, after, repeated = self._arrival, self._after, self._repeated
        was_silver = arrival.earlier(arrival.before.survivors) if arrival.before else after.survivors
        # A filter may keep the new copy and drop the held one.
        twice = count(repeated & after.survivors) - count(~self._added & was_silver & ~after.survivors)
        if twice <= 0:
            return arrival.finding("repeated_rows", "note", f"{fact} The map counts none of them twice.", repeated)
        if self._is_usual_to_repeat():
            return arrival.finding("repeated_rows", "note", f"{fact} Held rows repeat about as often.", repeated)
        message = f"{fact} They would count twice. If the rows were sent again, replace the period instead."
        return arrival.finding("repeated_rows", "unusual", message, repeated)

    def _repeats_within(self) -> Iterator[DataFinding]:
        """A key with an occurrence number takes a file that has each row twice."""
        if (before := self._arrival.before) is None:
            return
        usual = UsualShare.among(before.data.matches(_COPIES), before.survivors)

        def is_copy(data: MappedData, positions: Integers) -> Mask:
            return data.data.matches(_COPIES)[positions]

        if odd := find_odd(self._arrival, self._added & self._after.survivors, is_copy, usual.is_far_exceeded):
            message = f"{count(odd.measured):,} of {odd.words} are exact copies of another new row, against {usual}."
            yield odd.finding("repeated_rows", message, odd.measured, subject="", columns=())

    def _is_usual_to_repeat(self) -> bool:
        """Equal rows on one day may be two sales. A later delivery that has one of them again has sent it twice."""
        after, held = self._after, ~self._added
        if after.days is not None:
            return False
        usual = UsualShare.among(after.data.matches(_COPIES), held)
        repeats = self._repeated[self._added]
        return bool(usual.rows) and not repeats.all() and not usual.is_far_exceeded(repeats)

    @cached_property
    def _with_held_keys(self) -> Mask:
        if not self._key:
            return np.zeros_like(self._added)
        groups, complete = self._after.data.groups(self._key), ~counts.incomplete_keys(self._after.data, self._key)
        found: Mask = self._added & groups.present(~self._added & complete)[groups.ids]
        return found

    @cached_property
    def _repeated(self) -> Mask:
        """The new rows that equal a held one in every cell. Where a row came from counts only if the key has it."""
        data, added = self._after.data, self._added
        rows, groups = np.arange(data.row_count), Groups(np.zeros(data.row_count, np.uint8), 1)
        names = [name for name in data.snapshot.positions if name not in ADDED_COLUMNS or name in self._key_sources]
        for name in sorted(names, key=lambda name: name not in self._key_sources):
            if not len(rows):
                break
            raw = data.raw(name)
            groups = groups.split_by(Groups(raw.codes[rows], len(raw.values)))
            is_mixed = (groups.present(added[rows]) & groups.present(~added[rows]))[groups.ids]
            rows, groups = rows[is_mixed], Groups(groups.ids[is_mixed], groups.size)
        repeated = np.zeros_like(added)
        repeated[rows] = added[rows]
        return repeated

    @cached_property
    def _on_held_days(self) -> Mask:
        if (days := self._after.days) is None:
            return np.zeros_like(self._added)
        has_day = self._after.has_day
        found = self._added & has_day
        found[found] = np.isin(days[found], days[~self._added & has_day])
        return found
