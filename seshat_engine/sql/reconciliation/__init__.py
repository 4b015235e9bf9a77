"""Whether a deployed warehouse holds what the approved map makes of its bronze table."""

from seshat_engine.sql.reconciliation.live import reconcile
from seshat_engine.sql.reconciliation.model import (
    AmountTolerance,
    GapAcceptance,
    GapExplanation,
    ReconciliationResult,
    State,
    WarehouseGap,
    Window,
    state_of,
)
from seshat_engine.sql.reconciliation.report import render_report

__all__ = [
    "AmountTolerance",
    "GapAcceptance",
    "GapExplanation",
    "ReconciliationResult",
    "State",
    "WarehouseGap",
    "Window",
    "reconcile",
    "render_report",
    "state_of",
]
