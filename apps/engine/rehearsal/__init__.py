"""Running the drafts where they can do no harm: on the snapshot, and on the rows of transform tests."""

from apps.engine.rehearsal.proposals import case_from_row, propose_tests
from apps.engine.rehearsal.quality import Check, Figure
from apps.engine.rehearsal.receipts import Receipt, receipt_state, stale_reasons
from apps.engine.rehearsal.run import Rehearsal, rehearse
from apps.engine.rehearsal.sandbox import sandbox_version, sweep
from apps.engine.rehearsal.transform_tests import CaseResult, run_tests

__all__ = [
    "CaseResult",
    "Check",
    "Figure",
    "Receipt",
    "Rehearsal",
    "case_from_row",
    "propose_tests",
    "receipt_state",
    "rehearse",
    "run_tests",
    "sandbox_version",
    "stale_reasons",
    "sweep",
]
