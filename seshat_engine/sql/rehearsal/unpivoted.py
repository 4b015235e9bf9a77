"""Tests are proposed on the rows that a map is about. Where it unpivots, they are given to bronze as wide rows."""

from seshat_engine.maps.document import Unpivot
from seshat_engine.sql.transform_tests import Cells, TransformTest
from seshat_engine.values import clean


def can_be_made(row: Cells, unpivot: Unpivot | None) -> bool:
    """Whether some row of bronze would give this one."""
    return unpivot is None or (row.get(unpivot.name_to) in unpivot.columns and bool(clean(row.get(unpivot.value_to))))


def as_landed(test: TransformTest, unpivot: Unpivot | None) -> TransformTest:
    return test.model_copy(update={"given": [wide_row([row], unpivot) for row in test.given]}) if unpivot else test


def wide_row(rows: list[Cells], unpivot: Unpivot) -> Cells:
    """The row of bronze that gives these, which differ only in the unpivot's two columns."""
    staying = {name: text for name, text in rows[0].items() if name not in unpivot.makes}
    return staying | {row[unpivot.name_to] or "": row[unpivot.value_to] for row in rows}
