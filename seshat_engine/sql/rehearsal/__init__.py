"""Runs the SQL drafts in a sandbox database: on the snapshot, and on the rows of transform tests."""

from seshat_engine.sql.rehearsal.proposals import make_test_from_row, propose_tests
from seshat_engine.sql.rehearsal.quality import Check, Figure
from seshat_engine.sql.rehearsal.receipts import RunReceipt, receipt_state, stale_reasons
from seshat_engine.sql.rehearsal.run import Rehearsal, rehearse
from seshat_engine.sql.rehearsal.sandbox import sandbox_version, sweep
from seshat_engine.sql.rehearsal.test_runner import CaseResult, run_tests

__all__ = [
    "CaseResult",
    "Check",
    "Figure",
    "Rehearsal",
    "RunReceipt",
    "make_test_from_row",
    "propose_tests",
    "receipt_state",
    "rehearse",
    "run_tests",
    "sandbox_version",
    "stale_reasons",
    "sweep",
]
