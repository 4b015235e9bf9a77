"""Searches the added rows on their own. Among years of others, a month of personal data would not show."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

from seshat_engine.profile.holds.likeness import style_of
from seshat_engine.profile.holds.search import HoldSearch, Link
from seshat_engine.profile.holds.values import PersonalColumn, values_of
from seshat_engine.profile.model import SENSITIVE, ColumnProfile
from seshat_engine.profile.names import ColumnName
from seshat_engine.profile.personal import from_name

_ENOUGH_TO_JUDGE = 10  # fewer values can pass a check digit, or resemble another column, by chance
_SEVERAL = 5


class AddedRowsSearch(HoldSearch):
    """Its snapshot is of the added rows. Its profile leaves out the columns that are blank there, as if they had left.

    What the earlier rows had too is no news, or a column would be held again each month after governance had ruled.
    """

    @cached_property
    def reasons(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for name, _, reason in self._by_arrival():
            found.setdefault(name, reason)
        for name, _, reason in [*self._by_own_values(), *self._by_values(), *self._by_likeness(), *self._by_kind()]:
            if name in self._judged:
                found.setdefault(name, self._after_earlier_reasons(name, reason))
        return found

    @cached_property
    def _judged(self) -> dict[str, ColumnProfile]:
        """The columns that the table had and shows, if they have enough values here."""
        shown = self._before.keys() - set(self.past.flagged).difference(self.past.shown)
        enough = (one for one in self.profile.columns if (one.distinct_values or 0) >= _ENOUGH_TO_JUDGE)
        return {one.name: one for one in enough if one.name in shown}

    def _by_own_values(self) -> Iterator[Link]:
        for name, column in self._judged.items():
            is_from_values = column.pii == "personal" and from_name(ColumnName(name))[0] != "personal"
            if is_from_values and not (name in self.past.flagged and self._was_written_so(name, _shape_of)):
                yield Link(name, "", column.pii_reason)

    def _by_kind(self) -> Iterator[Link]:
        for name in self._judged.keys() & set(self.past.cleared):
            if self._looks[name].is_other_data_than(self._looked[name]) and not self._was_written_so(name, style_of):
                yield Link(name, "", "It holds another kind of data than when governance ruled on it.")

    @cached_property
    def _sharing(self) -> list[tuple[str, PersonalColumn]]:
        # An older snapshot may have a swapped file that was taken back, with ordinary values in a masked column.
        current = {rows.fingerprint for rows in (self.snapshot, self.past.snapshot) if rows}
        sources = [one for one in self._all_sources if one.table or one.snapshot.fingerprint in current]
        found = ((name, source) for name, source in self.values.sharing(sources) if name in self._judged)
        return [(name, source) for name, source in found if len(self._newly_shared(name, source)) >= _SEVERAL]

    def _newly_shared(self, name: str, source: PersonalColumn) -> set[str]:
        return values_of(self.snapshot, name).intersection(source.values.to_pylist()) - self._earlier_values(name)

    def _was_written_so(self, name: str, writing: Callable[[str], str]) -> bool:
        """Whether several earlier values are written as most of the added ones are."""
        [(usual, _)] = Counter(map(writing, values_of(self.snapshot, name))).most_common(1)
        alike = (value for value in self._earlier_values(name) if writing(value) == usual)
        return len(list(islice(alike, _SEVERAL))) == _SEVERAL

    def _earlier_values(self, name: str) -> set[str]:
        rows = self.past.snapshot
        return values_of(rows, name) if rows and name in rows.positions else set()

    def _after_earlier_reasons(self, name: str, reason: str) -> str:
        """Those stay, or the next profile of all rows would take them for new."""
        before = self._before[name]
        earlier = before.pii_reason if before.pii in SENSITIVE else ""
        return earlier if reason in earlier else f"{earlier} In added rows: {reason}".strip()


def _shape_of(value: str) -> str:
    """Finer than a style, so that it tells a phone number from an order number."""
    style = style_of(value)
    return style if style in ("e-mail", "phrase", "sentence") else re.sub(r"[^\W\d]+", "a", re.sub(r"\d", "9", value))
