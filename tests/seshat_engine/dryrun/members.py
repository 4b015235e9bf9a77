import numpy as np

from seshat_engine.dryrun.counts import filters_of, member_rows, rules_of
from seshat_engine.dryrun.dimensions import member_values
from seshat_engine.dryrun.evaluator import evaluating
from seshat_engine.maps.plan import resolve


def members_of(snapshot, source_map):
    """The rows of a map's one dimension as metrics see them, without the unknown member."""
    plan, _ = resolve(source_map, snapshot.positions)
    [dimension], filters = plan.dimensions, filters_of(plan)
    dated_by = plan.fact_date.rule if plan.fact_date else None
    with evaluating(snapshot) as data:
        rows = np.flatnonzero(member_rows(data, rules_of(dimension.key), filters))
        columns = [
            member_values(data, column.rule, dimension, dated_by, filters)
            for column in (*dimension.key, *dimension.others)
        ]
    return set(zip(*(one.values.take(one.codes[rows]).to_pylist() for one in columns), strict=True))
