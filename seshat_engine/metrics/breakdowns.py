"""Splits rows by a column: its largest values, then all others as one member, then the unknown."""

import numpy as np

from seshat_engine.dryrun.vectors import Groups, Integers, as_mask
from seshat_engine.maps.types import format_value
from seshat_engine.metrics.aggregation import GroupValues
from seshat_engine.metrics.definitions import MetricFormula
from seshat_engine.metrics.results import BreakdownMember
from seshat_engine.metrics.star import StarRows


class RankedValues:
    """The values that a column has on some rows, the largest first. A rate's are ranked by their rows."""

    def __init__(self, star: StarRows, formula: MetricFormula, rows: Integers, column: str) -> None:
        members, self._values = star.members(column)
        self._groups, self._is_unknown = Groups(members.ids[rows], members.size), as_mask(self._values.is_null())
        each = GroupValues(star, formula, rows, self._groups)
        present = np.flatnonzero((each.rows > 0) & ~self._is_unknown)
        sizes = each.rows if formula.is_rate else each.sizes
        self._ranked = present[np.argsort(-sizes[present], kind="stable")]
        self._has_unknown = bool(each.rows[self._is_unknown].any())

    def split(self, most: int, *, by_value: bool = False) -> tuple[Groups, list[BreakdownMember]]:
        """Each row's member, and the members. `by_value` puts the named ones in their own order, as for years."""
        named = self._ranked[:most]
        pairs = list(zip(self._values.take(named).to_pylist(), named.tolist(), strict=True))
        if by_value:
            pairs.sort()
        members = [BreakdownMember(kind="value", label=format_value(value)) for value, _ in pairs]
        places = np.full(self._groups.size, len(members), np.int32)
        places[[entry for _, entry in pairs]] = np.arange(len(members))
        if others := len(self._ranked) - len(named):
            members.append(BreakdownMember(kind="other", label=f"{others:,} more", value_count=others))
        if self._has_unknown:
            places[self._is_unknown] = len(members)
            members.append(BreakdownMember(kind="unknown", label="Unknown"))
        return Groups(places[self._groups.ids], len(members)), members
