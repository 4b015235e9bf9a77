"""Narrows an oddity to the files or the months that have it, so that one file in forty is not lost in the rest."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seshat_engine.arrivals import wording
from seshat_engine.arrivals.arrival import Arrival
from seshat_engine.arrivals.mapped import MappedData
from seshat_engine.arrivals.verdict import DataFinding, FindingKind, FindingLevel
from seshat_engine.dryrun.vectors import Integers, Mask, narrow
from seshat_engine.plurals import counted, join_names

Measured = NDArray[Any]  # one entry for each row asked about
Measure = Callable[[MappedData, Integers], Measured]
_Batch = tuple[str, slice | Integers]  # a file or a month, and its places among the rows asked about

# An oddity is usual if so many held files have it or, for some files among several, nearly as large a share.
FILES_ALIKE, AS_COMMON = 3, 0.75


@dataclass(frozen=True)
class OddRows:
    """The rows among which something is odd."""

    arrival: Arrival
    positions: Integers
    measured: Measured
    place: str = ""  # such as ` in "north.csv"`
    files: list[str] = field(default_factory=list)
    held_alike: int = 0  # if it is usual, how many held files have it too

    @property
    def words(self) -> str:
        noun = "new row" if self.arrival.added[self.positions].all() else "row"
        return f"{counted(len(self.positions), noun)}{self.place}"

    def finding(
        self,
        kind: FindingKind,
        message: str,
        among: Mask | None = None,
        *,
        subject: str,
        columns: Iterable[str],
        level: FindingLevel = "unusual",
    ) -> DataFinding:
        """`among` picks some of these rows."""
        rows = np.zeros(self.arrival.after.row_count, np.bool_)
        rows[self.positions if among is None else self.positions[among]] = True
        if self.held_alike:
            level, message = "note", f"{message} That is so in {counted(self.held_alike, 'held file')} too."
        return self.arrival.finding(kind, level, message, rows, subject=subject, columns=columns, files=self.files)


def find_odd(arrival: Arrival, among: Mask, measure: Measure, is_odd: Callable[[Measured], bool]) -> OddRows | None:
    """Tests these rows together, and those of each file and of each month on their own."""
    positions = np.flatnonzero(among)
    if not len(positions):
        return None
    measured, files = measure(arrival.after, positions), list(_by_file(arrival.after, positions))
    is_all_odd = is_odd(measured)

    def narrowed(batches: list[_Batch]) -> tuple[list[str], Mask]:
        """No names if no batch is odd, or if the rest is so too."""
        odd = [(name, places) for name, places in batches if is_odd(measured[places])] if len(batches) > 1 else []
        is_in_odd = np.zeros(len(positions), np.bool_)
        for _, places in odd:
            is_in_odd[places] = True
        is_everywhere = is_all_odd and (is_in_odd.all() or is_odd(measured[~is_in_odd]))
        return [] if is_everywhere else [name for name, _ in odd], is_in_odd

    names, rows = narrowed(files)
    if names:
        alike = _held_alike(arrival, measure, is_odd, len(names) / len(files))
        return OddRows(arrival, positions[rows], measured[rows], f" in {arrival.name_files(names)}", names, alike)
    names, rows = narrowed(list(_by_month(arrival.after, positions)))
    if names:
        return OddRows(arrival, positions[rows], measured[rows], f" of {join_names(names, 3)}")
    if not is_all_odd:
        return None
    alike = _held_alike(arrival, measure, is_odd, 1) if len(files) == 1 else 0
    return OddRows(arrival, positions, measured, held_alike=alike)


def _held_alike(arrival: Arrival, measure: Measure, is_odd: Callable[[Measured], bool], share: float) -> int:
    """A store that never gives a customer is odd beside the others, and is so every month."""
    if (before := arrival.before) is None or len(before.files) < 2:
        return 0
    positions = np.flatnonzero(before.survivors)
    measured = measure(before, positions)
    alike = sum(is_odd(measured[places]) for _, places in _by_file(before, positions))
    is_usual = alike >= AS_COMMON * share * len(before.files) if share < 1 else alike >= FILES_ALIKE
    return alike if is_usual else 0


def _by_file(data: MappedData, positions: Integers) -> Iterator[_Batch]:
    ends = np.searchsorted(positions, data.file_ends)
    for at in np.flatnonzero(np.diff(ends, prepend=0)):
        yield data.files[at][0], slice(ends[at - 1] if at else 0, ends[at])


def _by_month(data: MappedData, positions: Integers) -> Iterator[_Batch]:
    if data.days is None or not len(places := np.flatnonzero(data.has_day[positions])):
        return
    months = data.months[positions[places]]
    first, sizes = months.min(), np.bincount(months - months.min())
    if len(sizes) > 1:
        order = np.argsort(narrow(months - first, len(sizes)), kind="stable")  # small integers sort in one pass
        names = map(wording.month_name, first + np.flatnonzero(sizes))
        yield from zip(names, np.split(places[order], np.cumsum(sizes[sizes > 0])[:-1]), strict=True)
