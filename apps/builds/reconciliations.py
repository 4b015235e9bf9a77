"""The state of a reconciliation with the warehouse: its result, explanation and acceptance."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from django.db.models import QuerySet
from django.utils import timezone

from apps.accounts.models import User
from apps.builds.attempts import failure_after
from apps.builds.models import Acceptance, Finding, WarehouseExplanation
from apps.builds.options import latest_checkpoint, options_for, other_builds
from apps.builds.tolerances import widest_tolerance
from apps.jobs.models import Job
from apps.reviews.models import Submission
from apps.reviews.rounds import Rounds
from apps.reviews.rules import REVIEWER_ROLES
from seshat_engine.markup.escaping import without_passwords
from seshat_engine.plurals import counted, join_names
from seshat_engine.sql.drafts import Drafts, make_drafts
from seshat_engine.sql.reconciliation.gaps import window_gaps
from seshat_engine.sql.reconciliation.model import GapAcceptance, GapExplanation, ReconciliationResult, state_of
from seshat_engine.sql.reconciliation.report import render_report

_SETTLED = ("matched", "accepted_by_authority")


@dataclass(frozen=True)
class ReconciliationStatus:
    finding: Finding

    @cached_property
    def measured(self) -> ReconciliationResult:
        return ReconciliationResult.model_validate(self.finding.measured)

    @property
    def explanations(self) -> list[WarehouseExplanation]:
        return list(self.finding.explanations.all())

    @property
    def explanation(self) -> WarehouseExplanation | None:
        """The latest explanation, which replaces the earlier ones."""
        return next(reversed(self.explanations), None)

    @property
    def acceptance(self) -> Acceptance | None:
        return getattr(self.explanation, "acceptance", None)

    @cached_property
    def stale_reason(self) -> str:
        if self._have_drafts_changed():
            return "The drafts have changed since this was read. Deploy them, then reconcile again."
        if moved := self._moved_lookups():
            names = join_names(moved)
            return f"The drafts of {names} have changed since this was read. Deploy them, then reconcile again."
        return f"{self.doubt} Reconcile again." if self.doubt else ""

    @property
    def is_stale(self) -> bool:
        return bool(self.stale_reason)

    @cached_property
    def doubt(self) -> str:
        """What this run let through that a new one would not. Earlier versions of Seshat Web were less strict."""
        found, submission = self.measured, self.finding.reconciliation.submission
        widest = widest_tolerance(submission.table_id, before=self.finding) if found.tolerance.amount else None
        due = Counter((gap.check, gap.window) for gap in window_gaps(found.windows, found.tolerance.at_most(widest)))
        if missed := due - Counter((gap.check, gap.window) for gap in found.gaps):
            if not found.has_rows:
                return "This run had no row to compare."
            return f"This run's tolerance was too wide, and hid {counted(missed.total(), 'gap')}."
        if submission.snapshot.connection_id is None and found.upload_rows is None:
            return "This run did not compare bronze with the approved upload."
        return ""

    @cached_property
    def later_failure(self) -> Job | None:
        """A later attempt that could not read the warehouse. It ends a good result, but never hides an open gap."""
        if self.outcome not in _SETTLED:
            return None
        return failure_after(self.finding.created_at, self.finding.reconciliation.submission.table_id, "reconciliation")

    @property
    def state(self) -> str:
        if self.is_stale:
            return "stale"
        return "failed" if self.later_failure else self.outcome

    @property
    def why_overruled(self) -> str:
        """Why the state is not this run's own outcome."""
        failed = "A later attempt failed, so this may no longer hold. Reconcile again." if self.later_failure else ""
        return self.stale_reason or failed

    @property
    def outcome(self) -> str:
        """`matched`, `unexplained`, `explained_pending_approval` or `accepted_by_authority`."""
        return state_of(self.measured, *self._explanation_and_acceptance())

    @property
    def is_settled(self) -> bool:
        return self.state in _SETTLED

    @property
    def report(self) -> str:
        return render_report(
            self.measured,
            *self._explanation_and_acceptance(),
            warehouse=self.finding.reconciliation.connection.name,
            overruled=(self.state, self.why_overruled) if self.why_overruled else None,
        )

    def why_cannot_accept(self, person: User) -> str:
        if not person.holds(*REVIEWER_ROLES):
            return "Someone with the governance or the data owner role accepts an explanation."
        if any(explanation.author_id == person.pk for explanation in self.explanations):
            return "You explained this gap, so another person has to accept the explanation."
        if self.measured.has_gap_in("tolerance") and self.finding.reconciliation.requested_by_id == person.pk:
            return "You asked for the wider tolerance, so another person has to accept it."
        return ""

    def _moved_lookups(self) -> list[str]:
        then = self.measured.looked_up
        now = other_builds(self.finding.reconciliation.submission) if then else {}
        return [table for table, build in then.items() if now.get(table, build) != build]

    def _have_drafts_changed(self) -> bool:
        """Only an answer at the checkpoint changes what is built. An upgrade may write the same build in other SQL."""
        terms = self.finding.reconciliation
        submission, checkpoint = terms.submission, latest_checkpoint(terms.submission.table_id)
        if checkpoint is None or checkpoint.created_at < terms.created_at:
            return False
        approval = next(one for one in Rounds(submission.table).all if one.submission == submission)
        drafts = make_drafts(submission.bundle, approval.clearance(), options_for(submission, checkpoint))
        return full_build_hash(drafts) != self.finding.sql_hash

    def _explanation_and_acceptance(self) -> tuple[GapExplanation | None, GapAcceptance | None]:
        said, accepted = self.explanation, self.acceptance
        explanation = acceptance = None
        if said:
            on = timezone.localdate(said.created_at)
            explanation = GapExplanation(by=said.signed_as, on=on, text=without_passwords(said.text))
        if accepted:
            by, on = f"{accepted.signed_as} ({accepted.role})", timezone.localdate(accepted.created_at)
            acceptance = GapAcceptance(by=by, on=on, note=without_passwords(accepted.note))
        return explanation, acceptance


def full_build_hash(drafts: Drafts) -> str:
    """An incremental build gives the same tables, so choosing one does not outdate a reconciliation."""
    return replace(drafts, incremental_sql="").sql_hash


def findings() -> QuerySet[Finding]:
    terms = "reconciliation__connection", "reconciliation__requested_by", "reconciliation__submission__snapshot"
    return Finding.objects.select_related(*terms).prefetch_related("explanations__acceptance")


def latest_reconciliation(submission: Submission) -> ReconciliationStatus | None:
    """Only the latest run counts. An earlier run's explanation and acceptance do not carry over."""
    finding = findings().filter(reconciliation__submission=submission).last()
    return ReconciliationStatus(finding) if finding else None
