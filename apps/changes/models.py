from functools import cached_property

from django.db import models
from django.urls import reverse

from apps.accounts.models import User
from apps.changes.people import is_named
from apps.core.models import AppendOnly, TableRecord
from apps.reviews.models import Submission
from apps.sources.models import Table
from seshat_engine.changes.packet import Packet, PacketReview


class Statement(TableRecord):
    """One version of something that a person filled in or signed. The latest of a topic and key counts."""

    table = models.ForeignKey(Table, models.PROTECT, null=True, related_name="+")  # none, for a team default
    topic = models.CharField(max_length=40)
    key = models.TextField(blank=True)
    content = models.JSONField(null=True)  # none, once it is removed
    author = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta(TableRecord.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.topic} {self.key}".strip()


class Measurement(AppendOnly):
    """A result that a worker measured. It holds names, counts and totals, and no value from a row."""

    class Kind(models.TextChoices):
        CONFORMANCE = "conformance"
        TOTALS = "totals"
        QUERIES = "queries"

    table = models.ForeignKey(Table, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=20, choices=Kind.choices)
    basis = models.CharField(max_length=64)  # a fingerprint of all that it was measured from
    content = models.JSONField()

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.kind} of {self.table_id}"


class IssuedPacket(AppendOnly):
    submission = models.ForeignKey(Submission, models.PROTECT, related_name="+")
    text = models.TextField()  # the JSON download, byte for byte
    recommendation = models.CharField(max_length=50)
    issued_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return self.packet.id

    def get_absolute_url(self) -> str:
        return reverse("changes:packet", args=[self.submission.table_id, self.pk])

    @cached_property
    def packet(self) -> Packet:
        return Packet.model_validate_json(self.text)

    @property
    def review(self) -> PacketReview | None:
        given: PacketVerdict | None = getattr(self, "verdict", None)
        return PacketReview.model_validate(given.content) if given else None

    @property
    def is_issued_by_approver(self) -> bool:
        return is_named(self.issued_by, self.packet.approver)

    @property
    def caveat(self) -> str:
        """The first release let people approve their own packets. Such an approval stands, and says what it is."""
        is_own = self.review and self.review.verdict == "approved" and self.verdict.reviewer_id == self.issued_by_id
        return "They issued it themselves, so no second person has reviewed it." if is_own else ""


class PacketVerdict(AppendOnly):
    """The named approver's review of one packet. It authorizes nothing."""

    packet = models.OneToOneField(IssuedPacket, models.PROTECT, related_name="verdict")
    content = models.JSONField()
    reviewer = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta(AppendOnly.Meta):
        db_table = "changes_verdict"  # as released

    def __str__(self) -> str:
        return f"Review of {self.packet}"
