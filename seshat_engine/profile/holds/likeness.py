"""How much a column resembles one of an earlier profile. This works even when the two have no row in common."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from seshat_engine.profile.model import ColumnProfile, Role
from seshat_engine.record import Record

CLEAR_MARGIN = 0.75  # between two likenesses
_LITTLE = 0.25
_LETTER, _DIGIT = re.compile(r"[^\W\d_]"), re.compile(r"\d")


class Outline(Record):
    """What a column's counts say of it. It holds no value, so it can be kept after the rows are gone."""

    role: Role
    length: int
    variety: float  # from 0 for a constant to 1 for a key

    def likeness(self, other: "Outline") -> float:
        """From 0 to 2."""
        return min(self.length, other.length) / max(self.length, other.length) + 1 - abs(self.variety - other.variety)

    def is_like(self, other: "Outline") -> bool:
        return self.likeness(other) >= 2 - CLEAR_MARGIN


@dataclass(frozen=True)
class Appearance:
    outline: Outline
    kind: str
    values: dict[str, float]  # the commonest, with their shares; empty once the rows are gone
    styles: dict[str, float]

    @classmethod
    def of(cls, column: ColumnProfile, row_count: int) -> "Appearance":
        top = [one for one in (column.values.top if column.values else []) if one.value not in column.placeholders]
        rows, styles = sum(one.count for one in top), Counter[str]()
        for one in top:
            styles[style_of(one.value)] += one.count
        filled = row_count - (column.blank_count or 0)
        variety = math.log(column.distinct_values or 1) / math.log(max(filled, 2))
        return cls(
            outline=Outline(role=column.role, length=column.max_length or 1, variety=variety),
            kind=_kind(column),
            values={one.value: one.count / rows for one in top},
            styles={style: count / rows for style, count in styles.items()},
        )

    def likeness(self, other: "Appearance") -> float:
        """From 0 to 4."""
        return self._same_style(other) + self.same_values(other) + self.outline.likeness(other.outline)

    def same_values(self, other: "Appearance") -> float:
        return _overlap(self.values, other.values)

    def is_other_data_than(self, other: "Appearance") -> bool:
        return self._same_style(other) < _LITTLE and self.same_values(other) < _LITTLE

    def _same_style(self, other: "Appearance") -> float:
        # A type is the poorer guide, since it depends on the column's name.
        return _overlap(self.styles, other.styles) if self.styles and other.styles else self.kind == other.kind


def _kind(column: ColumnProfile) -> str:
    if not column.distinct_values:
        return "empty"
    if column.role in ("date", "flag"):
        return column.role
    return "text" if column.proposed_type == "text" else "number"


def style_of(value: str) -> str:
    if "@" in value:
        return "e-mail"
    if not _LETTER.search(value):
        return "date or code" if re.search(r"\d[-/: ]\d", value) else "number"
    if " " in value:
        return "phrase" if value.count(" ") < 3 else "sentence"
    return "code" if _DIGIT.search(value) else "word"


def _overlap(shares: dict[str, float], others: dict[str, float]) -> float:
    return sum(min(shares[key], others[key]) for key in shares.keys() & others.keys())
