"""Compares each column with its own past and with the others', to tell whose data has moved."""

from dataclasses import dataclass
from functools import cached_property

from seshat_engine.profile.holds.likeness import CLEAR_MARGIN, Appearance
from seshat_engine.profile.holds.past import TablePast
from seshat_engine.profile.holds.rows import same_columns
from seshat_engine.profile.model import ColumnProfile, Profile
from seshat_engine.snapshot import SnapshotFile

MOSTLY = 0.5


@dataclass(frozen=True)
class ColumnMoves:
    profile: Profile
    snapshot: SnapshotFile
    past: TablePast

    @cached_property
    def _gone(self) -> list[str]:
        """The personal columns whose data is not where it was."""
        return [name for name in self._before if name in self._personal and not self._has_stayed(name)]

    def _has_stayed(self, name: str) -> bool:
        if name not in self.profile.by_name:
            return False
        if name not in self.snapshot.positions or not self._before[name].distinct_values:
            return True
        if name in self._same_rows:
            return name in self._same_rows[name]
        if self._looks[name].is_other_data_than(self._looked[name]):
            return False
        moves = {other: self._move(name, other) for other in self._before if other not in self._personal}
        nearer = [other for other, move in moves.items() if move > 0]
        return not any(moves[other] >= CLEAR_MARGIN or self._are_swapped(name, other) for other in nearer)

    def _move(self, name: str, towards: str) -> float:
        """How much more a column resembles another's past than its own."""
        return self._looks[name].likeness(self._looked[towards]) - self._likeness_to_past[name]

    def _are_swapped(self, one: str, other: str) -> bool:
        """Whether each resembles the other's past. Two weak signs that agree are as good as a strong one."""
        if not {one, other} <= self._likeness_to_past.keys():
            return False
        moves = self._move(one, other), self._move(other, one)
        return min(moves) > 0 and sum(moves) >= CLEAR_MARGIN

    @cached_property
    def _likeness_to_past(self) -> dict[str, float]:
        return {name: look.likeness(self._looked[name]) for name, look in self._looks.items() if name in self._before}

    @cached_property
    def _ordinary_gone(self) -> list[ColumnProfile]:
        left = self._before.keys() - self.profile.by_name.keys() - self._personal
        return [self._before[name] for name in left]

    @cached_property
    def _personal(self) -> set[str]:
        return set(self.past.flagged).difference(self.past.cleared)

    @property
    def _before(self) -> dict[str, ColumnProfile]:
        return self.past.profile.by_name if self.past.profile else {}

    @property
    def _before_is_measured(self) -> bool:
        return bool(self.past.profile and self.past.profile.is_measured)

    @cached_property
    def _looks(self) -> dict[str, Appearance]:
        return _appearances(self.profile)

    @cached_property
    def _looked(self) -> dict[str, Appearance]:
        return _appearances(self.past.profile) if self.past.profile else {}

    @cached_property
    def _same_rows(self) -> dict[str, list[str]]:
        return same_columns(self.past.snapshot, self.snapshot) if self.past.snapshot and self._personal else {}

    def _has_own_data(self, name: str) -> bool:
        """Whether rows or values prove that the column holds what it did."""
        if name not in self._likeness_to_past:
            return False
        return name in self._same_rows.get(name, ()) or self._looks[name].same_values(self._looked[name]) >= MOSTLY


def _appearances(profile: Profile) -> dict[str, Appearance]:
    return {one.name: Appearance.of(one, profile.row_count or 0) for one in profile.columns}
