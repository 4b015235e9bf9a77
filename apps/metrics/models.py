import uuid
from functools import cached_property

from django.contrib.postgres.fields import ArrayField
from django.core.validators import MaxLengthValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from pydantic import TypeAdapter

from apps.accounts.models import User
from apps.core.models import AppendOnly
from apps.jobs.models import Job
from apps.reviews.models import Submission
from apps.sources.models import Snapshot, Table
from seshat_engine.metrics.definitions import Body
from seshat_engine.metrics.scope import ReferenceScope

_BODY: TypeAdapter[Body] = TypeAdapter(Body)
_NOT_TOO_LONG = [MaxLengthValidator(4000)]


class Definition(AppendOnly):
    """The id of a measure, a segment or a metric. All else about it is in its versions."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    table = models.ForeignKey(Table, models.PROTECT, related_name="definitions")

    def __str__(self) -> str:
        return str(self.pk)


class Version(AppendOnly):
    """A proposal until it has a verdict. The last one confirmed is in force."""

    definition = models.ForeignKey(Definition, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=80)
    description = models.TextField(blank=True, validators=_NOT_TOO_LONG)
    synonyms = ArrayField(models.CharField(max_length=80), size=20, default=list, blank=True)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    body_json = models.JSONField()
    is_retired = models.BooleanField(default=False)
    reason = models.TextField(blank=True, validators=_NOT_TOO_LONG)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta(AppendOnly.Meta):
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["definition", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("metrics:definition", args=[self.definition.table_id, self.key])

    @property
    def key(self) -> str:
        """The stable id."""
        return str(self.definition_id)

    @cached_property
    def body(self) -> Body:
        return _BODY.validate_python(self.body_json)

    @property
    def kind(self) -> str:
        return self.body.kind

    @property
    def status(self) -> str:
        """`proposed`, or the kind of its verdict."""
        return self.verdict.kind if hasattr(self, "verdict") else "proposed"


class DefinitionVerdict(AppendOnly):
    class Kind(models.TextChoices):
        CONFIRMED = "confirmed"
        DECLINED = "declined"
        WITHDRAWN = "withdrawn"

    version = models.OneToOneField(Version, models.PROTECT, related_name="verdict")
    kind = models.CharField(max_length=10, choices=Kind.choices)
    given_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta(AppendOnly.Meta):
        db_table = "metrics_verdict"  # as released

    def __str__(self) -> str:
        return f"{self.version} {self.kind}"


class Consent(AppendOnly):
    """One owner's agreement to a proposal. The proposal is confirmed when the last awaited owner agrees."""

    version = models.ForeignKey(Version, models.PROTECT, related_name="consents")
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    given_by = models.ForeignKey(User, models.PROTECT, related_name="+")  # the owner, or whoever stood in

    def __str__(self) -> str:
        return f"{self.owner} consents to {self.version}"


class Trial(models.Model):
    """Whether an approved map runs on the rows with this fingerprint. It holds no value from a row."""

    submission = models.ForeignKey(Submission, models.PROTECT, related_name="+")
    fingerprint = models.CharField(max_length=64)
    result_json = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["submission", "fingerprint"], name="one_trial_per_data")]

    def __str__(self) -> str:
        return f"Trial on {self.fingerprint[:12]}"


class Value(models.Model):
    """A query and, once computed, its result. Both may hold values from rows, so both are encrypted."""

    key = models.CharField(max_length=64, primary_key=True)
    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    sealed_query = models.BinaryField()
    sealed_result = models.BinaryField(default=b"")
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.key[:12]


class Reconciliation(AppendOnly):
    """An independent figure and its tolerance, fixed before anything is compared."""

    metric = models.ForeignKey(Version, models.PROTECT, related_name="+")
    formula_json = models.JSONField()
    submission = models.ForeignKey(Submission, models.PROTECT, related_name="+")
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="+")
    # By looked-up table: its snapshot's id, and that snapshot's fingerprint.
    looked_up_ids = models.JSONField(default=dict, blank=True)
    looked_up_fingerprints = models.JSONField(default=dict, blank=True)
    source = models.CharField(max_length=200)
    dated = models.DateField()
    tolerance_json = models.JSONField()
    scope_json = models.JSONField()
    sealed_reference = models.BinaryField()
    job = models.ForeignKey(Job, models.PROTECT, related_name="+")
    requested_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return self.source

    def get_absolute_url(self) -> str:
        return reverse("metrics:reconciliation", args=[self.metric.definition.table_id, self.pk])

    @cached_property
    def scope(self) -> ReferenceScope:
        return ReferenceScope.model_validate(self.scope_json)


class Receipt(AppendOnly):
    """The result of a reconciliation. Its lines are lost with the snapshot; whether it matched is kept."""

    reconciliation = models.OneToOneField(Reconciliation, models.PROTECT, related_name="receipt")
    is_matched = models.BooleanField()
    closeness = models.CharField(max_length=20, blank=True)  # the comparison's; the first release stored none
    sealed_comparison = models.BinaryField()

    def __str__(self) -> str:
        return f"Receipt for {self.reconciliation}"


class ToleranceAcceptance(AppendOnly):
    """A second person's agreement to a tolerance that was widened after a gap was known."""

    reconciliation = models.OneToOneField(Reconciliation, models.PROTECT, related_name="acceptance")
    accepted_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"Acceptance of the tolerance for {self.reconciliation}"


class Explanation(AppendOnly):
    """A person's account of a gap. It changes no label."""

    reconciliation = models.ForeignKey(Reconciliation, models.PROTECT, related_name="explanations")
    text = models.TextField("explanation", validators=_NOT_TOO_LONG)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Explanation of {self.reconciliation}"


class Purpose(models.Model):
    """A question that the table is meant to answer. The first is its headline."""

    table = models.ForeignKey(Table, models.PROTECT, related_name="purposes")
    position = models.IntegerField()
    text = models.CharField("question", max_length=200)
    metric = models.ForeignKey(Definition, models.PROTECT, null=True, blank=True, related_name="+")
    column = models.CharField(max_length=63, blank=True)  # its dry-run total is shown until a metric is chosen

    class Meta:
        ordering = ["position", "id"]

    def __str__(self) -> str:
        return self.text
