"""Which of the columns that arrived may be one that left, under another name. Only counts come out of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from seshat_engine.plurals import counted
from seshat_engine.profile.holds.headers import loose_name
from seshat_engine.profile.holds.likeness import CLEAR_MARGIN, Appearance
from seshat_engine.profile.model import ColumnProfile, Profile

_SAME_PLACE = CLEAR_MARGIN  # what it counts for: enough to tell two columns apart that look the same


@dataclass(frozen=True)
class Candidate:
    name: str
    fact: str
    is_recommended: bool = False


def candidates(
    before: Profile, after: Profile, left: Sequence[str], arrived: Sequence[str], *, header: Sequence[str] = ()
) -> dict[str, list[Candidate]]:
    """For each column that left, those that arrived, the most alike first. The profiles should have their values.

    One is recommended if it holds the same sort of data, and neither it nor the column that left has another match
    nearly as good. `header` is the order in which the new data has its columns, if `after` has them in another.
    """
    places = after.positions | {name: place for place, name in enumerate(header)}
    pairs = {
        (old, new): _Pair(before, before.by_name[old], after, after.by_name[new], places[new])
        for old in left
        for new in arrived
        if old in before.by_name and new in after.by_name
    }
    likeness = {key: pair.likeness for key, pair in pairs.items()}

    def candidate(old: str, new: str) -> Candidate:
        if (pair := pairs.get((old, new))) is None:
            return Candidate(new, "There are no rows to compare.")
        rivals = [*((old, other) for other in arrived if other != new), *((one, new) for one in left if one != old)]
        is_clear = all(likeness[old, new] - likeness[one] >= CLEAR_MARGIN / 2 for one in rivals if one in likeness)
        return Candidate(new, pair.fact, pair.is_alike and is_clear)

    return {
        old: [candidate(old, new) for new in sorted(arrived, key=lambda new: -likeness.get((old, new), 0))]
        for old in left
    }


class _Pair:
    def __init__(self, before: Profile, old: ColumnProfile, after: Profile, new: ColumnProfile, place: int) -> None:
        self.old, self.new, self.places = old, new, (before.positions[old.name], place)
        self.looked = Appearance.of(old, before.row_count or 0)
        self.looks = Appearance.of(new, after.row_count or 0)
        self.is_measured = bool(old.distinct_values and new.distinct_values)
        self.is_respelled = loose_name(old.name) == loose_name(new.name)
        self.is_in_place = self.places[0] == self.places[1]

    @property
    def likeness(self) -> float:
        alike = self.looks.likeness(self.looked) if self.is_measured else 0
        return alike + (_SAME_PLACE if self.is_in_place else 0) + (2 if self.is_respelled else 0)

    @property
    def is_alike(self) -> bool:
        if not self.is_measured:
            return self.is_respelled
        is_borne_out = self.is_respelled or self.is_in_place or self.looks.same_values(self.looked) > 0
        return is_borne_out and not self.looks.is_other_data_than(self.looked)

    @property
    def fact(self) -> str:
        was, now = (place + 1 for place in self.places)
        facts = [f"Both are column {now}." if was == now else f"It is column {now}, and the other was column {was}."]
        facts += ["The names differ only in spelling."] if self.is_respelled else []
        if self.is_measured:
            was_type, now_type = self.old.proposed_type, self.new.proposed_type
            facts.append(f"Both fit {now_type}." if was_type == now_type else f"It fits {now_type}, not {was_type}.")
            had, has = _lengths(self.old), _lengths(self.new)
            facts.append(f"Both have {has} characters." if had == has else f"It has {has} characters, not {had}.")
        if self.looks.values and self.looked.values:
            shared = len(self.looks.values.keys() & self.looked.values.keys())
            facts.append(f"They share {shared:,} of its {counted(len(self.looks.values), 'commonest value')}.")
        return " ".join(facts)


def _lengths(column: ColumnProfile) -> str:
    least, most = column.min_length or 0, column.max_length or 0
    return f"{most:,}" if least == most else f"{least:,} to {most:,}"
