"""The state of a reconciliation with the warehouse: its result, explanation and acceptance."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet
from django.utils import timezone

from apps.accounts.models import User
from apps.builds.models import Acceptance, Finding, WarehouseExplanation
from apps.builds.options import latest_checkpoint, options_for
from apps.reviews.models import Submission
from apps.reviews.rounds import Rounds
from apps.reviews.rules import REVIEWER_ROLES
from seshat_engine.markup.escaping import without_passwords
from seshat_engine.sql.drafts import make_drafts
from seshat_engine.sql.reconciliation.model import GapAcceptance, GapExplanation, ReconciliationResult, state_of
from seshat_engine.sql.reconciliation.report import render_report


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
    def is_stale(self) -> bool:
        """Whether the same approval now generates different SQL, as it does after a new checkpoint answer."""
        submission = self.finding.reconciliation.submission
        approval = next(one for one in Rounds(submission.table).all if one.submission == submission)
        options = options_for(submission, latest_checkpoint(submission.table_id))
        return make_drafts(submission.bundle, approval.clearance(), options).sql_hash != self.finding.sql_hash

    @property
    def state(self) -> str:
        return "stale" if self.is_stale else self.outcome

    @property
    def outcome(self) -> str:
        """`matched`, `unexplained`, `explained_pending_approval` or `accepted_by_authority`."""
        return state_of(self.measured, *self._explanation_and_acceptance())

    @property
    def is_settled(self) -> bool:
        return self.state in ("matched", "accepted_by_authority")

    @property
    def report(self) -> str:
        return render_report(self.measured, *self._explanation_and_acceptance(), is_stale=self.is_stale)

    def why_cannot_accept(self, person: User) -> str:
        if not person.holds(*REVIEWER_ROLES):
            return "Someone with the governance or the data owner role accepts an explanation."
        if any(explanation.author_id == person.pk for explanation in self.explanations):
            return "You explained this gap, so another person has to accept the explanation."
        return ""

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


def findings() -> QuerySet[Finding]:
    terms = "reconciliation__connection", "reconciliation__requested_by"
    return Finding.objects.select_related(*terms).prefetch_related("explanations__acceptance")


def latest_reconciliation(submission: Submission) -> ReconciliationStatus | None:
    """Only the latest run counts. An earlier run's explanation and acceptance do not carry over."""
    finding = findings().filter(reconciliation__submission=submission).last()
    return ReconciliationStatus(finding) if finding else None
