"""Compares a metric with a reference and, where they differ, diagnoses the gap."""

from seshat_engine.metrics.comparison import Reference, ReferenceComparison, Tolerance, compare
from seshat_engine.metrics.definitions import MetricFormula
from seshat_engine.metrics.diagnosis import diagnose
from seshat_engine.metrics.fields import Fields
from seshat_engine.metrics.recalculation import Recalculations
from seshat_engine.metrics.star import StarRows
from seshat_engine.progress import SILENT, Progress


def reconcile(
    star: StarRows,
    formula: MetricFormula,
    reference: Reference,
    tolerance: Tolerance,
    allowed: Fields,
    progress: Progress = SILENT,
) -> ReferenceComparison:
    """The diagnosis looks at no column outside `allowed`."""
    allowed.require_formula(formula)
    reference.require_valid(formula, allowed)
    recalculations = Recalculations(star, formula, reference, allowed)
    comparison = compare(recalculations.values(), reference.values, tolerance)
    if not comparison.gross_gap:
        return comparison
    return comparison.model_copy(update={"diagnosis": diagnose(recalculations, reference.values, progress)})
