"""Searches the added rows on their own. Among years of others, a month of personal data would not show."""

from collections.abc import Iterator
from functools import cached_property

from seshat_engine.profile.holds.search import HoldSearch, Link
from seshat_engine.profile.holds.values import values_of
from seshat_engine.profile.model import SENSITIVE, ColumnProfile
from seshat_engine.profile.names import ColumnName
from seshat_engine.profile.personal import from_name, is_new_reason

_FEWEST_VALUES = 10  # fewer can pass a check digit, or resemble another column, by chance
_IN_ADDED_ROWS = "In added rows:"


class AddedRowsSearch(HoldSearch):
    """Its profile and its snapshot are those of the added rows."""

    @cached_property
    def reasons(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for name, _, reason in [*self._by_own_values(), *self._by_values(), *self._by_likeness(), *self._by_kind()]:
            if name in self._telling:
                found.setdefault(name, self._after_earlier_reasons(name, reason))
        return found

    @cached_property
    def _telling(self) -> dict[str, ColumnProfile]:
        """The columns that earlier rows could hide, and that have enough values to judge by."""
        known = (one for one in self.profile.columns if one.name in self._before)
        return {one.name: one for one in known if (one.distinct_values or 0) >= _FEWEST_VALUES}

    def _by_own_values(self) -> Iterator[Link]:
        for name, column in self._telling.items():
            is_from_values = column.pii == "personal" and from_name(ColumnName(name))[0] != "personal"
            if is_from_values and is_new_reason(self._before[name], column):
                yield Link(name, "", column.pii_reason)

    def _by_kind(self) -> Iterator[Link]:
        if (earlier := self.past.snapshot) is None:
            return
        for name in self._telling.keys() & earlier.positions.keys() & set(self.past.cleared):
            look = self._looks[name]
            is_other = look.is_other_data_than(self._looked[name])
            # The ruling covers a kind that the table had then, however small a share of its rows were of that kind.
            if is_other and not look.has_style_of(values_of(earlier, name), fewest=_FEWEST_VALUES // 2):
                yield Link(name, "", "It holds another kind of data than when governance ruled on it.")

    def _after_earlier_reasons(self, name: str, reason: str) -> str:
        """Those stay, or the next profile of all rows would take them for new."""
        before = self._before[name]
        earlier = before.pii_reason if before.pii in SENSITIVE else ""
        return earlier if reason in earlier else f"{earlier} {_IN_ADDED_ROWS} {reason}".strip()
