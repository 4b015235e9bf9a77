"""Compares a metric with a reference and, where they differ, diagnoses the gap."""

from apps.engine.metrics.comparison import Comparison, Reference, Tolerance, compare
from apps.engine.metrics.definitions import Formula
from apps.engine.metrics.diagnosis import diagnose
from apps.engine.metrics.fields import Fields
from apps.engine.metrics.readings import Readings
from apps.engine.metrics.star import Star
from apps.engine.progress import SILENT, Progress


def reconcile(
    star: Star,
    formula: Formula,
    reference: Reference,
    tolerance: Tolerance,
    offered: Fields,
    progress: Progress = SILENT,
) -> Comparison:
    """The diagnosis looks at no column outside `offered`."""
    offered.require_formula(formula)
    reference.require_sound(formula, offered)
    readings = Readings(star, formula, reference, offered)
    comparison = compare(readings.values(), reference.values, tolerance)
    if not comparison.gross_gap:
        return comparison
    return comparison.model_copy(update={"diagnosis": diagnose(readings, reference.values, progress)})
