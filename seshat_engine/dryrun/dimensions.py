"""A dimension's attributes once its fan-out remedy has run. `sql.star` says the same in SQL."""

from typing import assert_never

import numpy as np
import pyarrow as pa

from seshat_engine.dryrun.counts import Filters, member_rows, rules_of
from seshat_engine.dryrun.evaluator import Evaluator
from seshat_engine.dryrun.vectors import Groups, Mark, Vector, narrow
from seshat_engine.maps.plan import PlannedDimension
from seshat_engine.maps.rules import Rule


def member_values(
    data: Evaluator, rule: Rule, dimension: PlannedDimension, dated_by: Rule | None, filters: Filters
) -> Vector:
    """Each row gets its member's value and not its own, or NULL if it has no member."""
    vector, key = data.vector(rule), rules_of(dimension.key)
    members = data.groups(key)
    rows = np.flatnonzero(member_rows(data, key, filters) & ~vector.rows(Mark.NULL))
    if dimension.remedy:
        ranks = vector.ranks()[rows]
        match dimension.remedy:
            case "latest" if dated_by:
                dates = data.vector(dated_by)
                weights = np.where(dates.rows(Mark.NULL), 0, dates.ranks())[rows]  # no date is not the latest
            case "latest" | "commonest":
                pairs = Groups(members.ids[rows], members.size).split_by(Groups(ranks, len(vector.values) + 1))
                weights = pairs.counts()[pairs.ids]
            case _:
                assert_never(dimension.remedy)
        rows = rows[np.lexsort((ranks, -weights))]
        rows = rows[np.unique(members.ids[rows], return_index=True)[1]]
    chosen = np.full(members.size, -1)
    chosen[members.ids[rows]] = vector.codes[rows]
    entries = np.where(chosen[members.ids] < 0, vector.codes, chosen[members.ids])
    codes = np.where(data.vector(key[0]).rows(Mark.NULL), len(vector.values), entries)
    values = pa.concat_arrays([vector.values, pa.nulls(1, vector.values.type)])
    return Vector.of(narrow(codes, len(values)), values, np.append(vector.marks, np.uint8(0)))
