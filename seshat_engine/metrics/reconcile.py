"""Compares a metric with a reference and, where they differ, diagnoses the gap."""

from seshat_engine.metrics.comparison import Reference, ReferenceComparison, Tolerance, compare
from seshat_engine.metrics.definitions import MetricFormula
from seshat_engine.metrics.diagnosis import diagnose
from seshat_engine.metrics.fields import Fields
from seshat_engine.metrics.readings import Recalculations
from seshat_engine.metrics.star import StarRows
from seshat_engine.progress import SILENT, Progress


def reconcile(
    star: StarRows,
    formula: MetricFormula,
    reference: Reference,
    tolerance: Tolerance,
    offered: Fields,
    progress: Progress = SILENT,
) -> ReferenceComparison:
    """The diagnosis looks at no column outside `offered`."""
    offered.require_formula(formula)
    reference.require_sound(formula, offered)
    readings = Recalculations(star, formula, reference, offered)
    comparison = compare(readings.values(), reference.values, tolerance)
    if not comparison.gross_gap:
        return comparison
    return comparison.model_copy(update={"diagnosis": diagnose(readings, reference.values, progress)})
