"""Stored receipts, judged against the drafts and the tests as they are now."""

from dataclasses import dataclass
from functools import cached_property

from apps.builds import sandbox
from apps.builds.fixtures import RealValues
from apps.builds.models import BuildReceipt, CaseVersion
from seshat_engine.sql.drafts import Drafts
from seshat_engine.sql.rehearsal.quality import Check
from seshat_engine.sql.rehearsal.receipts import stale_reasons
from seshat_engine.sql.rehearsal.run import Rehearsal
from seshat_engine.sql.rehearsal.scenarios import Scenario
from seshat_engine.sql.rehearsal.test_runner import CaseResult
from seshat_engine.sql.transform_tests import TransformTest


@dataclass(frozen=True)
class JudgedReceipt:
    receipt: BuildReceipt
    drafts: Drafts
    fingerprint: str  # the snapshot's or the test's current one; empty if the test was removed

    @cached_property
    def result(self) -> Rehearsal | CaseResult:
        return (CaseResult if self.receipt.case_id else Rehearsal).model_validate(self.receipt.unseal())

    @cached_property
    def stale_reasons(self) -> list[str]:
        if not self.fingerprint:
            return ["The test was removed."]
        return stale_reasons(self.result.receipt, self.drafts, self.fingerprint, sandbox.version())

    @property
    def state(self) -> str:
        """`passed`, `failed` or `stale`."""
        if self.stale_reasons:
            return "stale"
        return "passed" if self.result.passed else "failed"

    @property
    def checks(self) -> list[Check]:
        """A rehearsal's checks. A stale one's say nothing about the drafts, so it has none."""
        return self.result.checks if isinstance(self.result, Rehearsal) and not self.stale_reasons else []

    @property
    def all_scenarios(self) -> list[Scenario]:
        return self.result.scenarios if isinstance(self.result, Rehearsal) else []

    @property
    def scenarios(self) -> list[Scenario]:
        """As with the checks, a stale rehearsal has none."""
        return [] if self.stale_reasons else self.all_scenarios


@dataclass(frozen=True)
class SavedTest:
    """A confirmed test, as it may be shown and run now."""

    version: CaseVersion
    test: TransformTest
    was_concealed: bool  # it had values of a column that has been flagged since
    last_run: JudgedReceipt | None
    taken: RealValues
    real_columns: list[str]  # columns that still hold a real row's values; any of them blocks the test's export

    def __str__(self) -> str:
        return str(self.version)

    @property
    def state(self) -> str:
        """`passed`, `failed`, `stale` or `pending`."""
        return self.last_run.state if self.last_run else "pending"

    @property
    def is_due(self) -> bool:
        return self.state in ("stale", "pending")
