"""Compares a column with a constant, exactly. A map's conditions and a metric's clauses both run through here."""

import math
from decimal import Decimal
from fractions import Fraction
from typing import assert_never

import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.dryrun.arithmetic import units
from seshat_engine.dryrun.vectors import Mark, Mask, Vector, as_mask
from seshat_engine.maps.rules import ComparisonName
from seshat_engine.maps.types import Constant, SilverType


def compare(vector: Vector, kind: SilverType, test: ComparisonName, value: Constant, *, negate: bool = False) -> Mask:
    """Tests each of the vector's entries. The result is false for NULL, even when negated."""
    holds: Mask
    if isinstance(value, Decimal):
        numbers, limit = units(vector.values), Fraction(value) * 10**kind.scale
        below, above = numbers < math.ceil(limit), numbers > math.floor(limit)
    else:
        scalar = pa.scalar(value, vector.values.type)
        below, above = as_mask(pc.less(vector.values, scalar)), as_mask(pc.greater(vector.values, scalar))
    match test:
        case "equals":
            holds = ~below & ~above
        case "less_than":
            holds = below
        case "greater_than":
            holds = above
        case _:
            assert_never(test)
    return (~holds if negate else holds) & ~vector.entries(Mark.NULL)
