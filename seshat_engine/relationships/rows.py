"""The rows behind a relationship's counts. They are chosen by the same code that made the counts."""

from collections.abc import Collection
from typing import Literal

import numpy as np

from seshat_engine.profile.coded import Ints
from seshat_engine.profile.rows import SourceRows, page_of_rows
from seshat_engine.relationships.model import ProfiledTable, Relationship
from seshat_engine.relationships.proof import RowMatches, as_written, column_pairs, with_remedies

CountName = Literal["orphans", "matched", "blank", "parent_rows_repeated"]


def row_numbers(
    relationship: Relationship, child: ProfiledTable, parent: ProfiledTable, count: CountName = "orphans"
) -> Ints:
    """From 0. They are the child's rows, but for `parent_rows_repeated`, where rows of one key come together."""
    pairs = column_pairs(child, relationship.child.columns, parent, relationship.parent.columns)
    matches = RowMatches([as_written(*pair) for pair in pairs])
    if count == "parent_rows_repeated":
        matches = with_remedies(matches)
        rows = np.flatnonzero(matches.parents_repeated)
        return rows[np.argsort(matches.parent_keys[rows], kind="stable")]
    return np.flatnonzero({"orphans": matches.orphans, "matched": matches.matched, "blank": matches.blank}[count])


def relationship_rows(
    relationship: Relationship,
    child: ProfiledTable,
    parent: ProfiledTable,
    count: CountName = "orphans",
    *,
    masked: Collection[str],
    limit: int = 50,
    offset: int = 0,
) -> SourceRows:
    """One page of those rows. `masked` names columns of the table that they come from."""
    table, end = (parent, relationship.parent) if count == "parent_rows_repeated" else (child, relationship.child)
    chosen = row_numbers(relationship, child, parent, count)
    return page_of_rows(table.snapshot, chosen, end.columns, masked=masked, limit=limit, offset=offset)
