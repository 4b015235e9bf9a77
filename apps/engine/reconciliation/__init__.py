"""Whether a deployed warehouse holds what the approved map makes of its bronze table."""

from apps.engine.reconciliation.live import reconcile
from apps.engine.reconciliation.model import (
    Acceptance,
    Explanation,
    Gap,
    Reconciliation,
    State,
    Tolerance,
    Window,
    state_of,
)
from apps.engine.reconciliation.report import render_report

__all__ = [
    "Acceptance",
    "Explanation",
    "Gap",
    "Reconciliation",
    "State",
    "Tolerance",
    "Window",
    "reconcile",
    "render_report",
    "state_of",
]
