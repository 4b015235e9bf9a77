import pgtrigger
from django.core.validators import MaxLengthValidator
from django.db import models
from django.utils import timezone

from apps.accounts.models import Role, User
from apps.core.models import AppendOnly
from apps.mapping.models import Revision
from apps.sources.models import Snapshot, Table

MAX_TEXT_LENGTH = 4000
OWNERS = [(role.value, role.label) for role in (Role.ANALYST, Role.GOVERNANCE, Role.DATA_OWNER)]


class Question(models.Model):
    """Stores a question's number and wording. Whether it is open is computed; see `QuestionList`."""

    table = models.ForeignKey(Table, models.PROTECT, related_name="questions")
    number = models.PositiveIntegerField()
    key = models.TextField(blank=True)  # the engine's name for it; empty when a person raised it
    raised_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    text = models.TextField()
    why = models.TextField()
    default = models.TextField(blank=True)
    column = models.TextField(blank=True)
    owner = models.CharField(max_length=20, choices=OWNERS)
    is_referred = models.BooleanField(default=False)  # the analyst passed their own question to the data owner
    assignee = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")

    # The map that a chosen option replaced, so that the answer can be changed even if the choice ended the question.
    chosen_over = models.ForeignKey(Revision, models.PROTECT, null=True, blank=True, related_name="+")
    # Version 0.1.0 stored answers without the rules that they concern. They are taken to concern this revision's.
    revision_at_upgrade = models.ForeignKey(Revision, models.PROTECT, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["table", "number"], name="one_question_per_number"),
            models.UniqueConstraint(fields=["table", "key"], condition=~models.Q(key=""), name="one_question_per_key"),
        ]
        triggers = [pgtrigger.Protect(name="never_deleted", operation=pgtrigger.Delete)]

    def __str__(self) -> str:
        return f"Q{self.number}"


class Answer(AppendOnly):
    class Kind(models.TextChoices):
        CONFIRMED = "confirmed"  # what the map says is right
        CHOSE = "chose", "Chosen"  # another option, which was applied to the map
        SENT_BACK = "sent_back", "Sent back"  # no reading is right, and the note says why
        REPLIED = "replied", "Asked again"  # the analyst returned it to its owner with the map unchanged
        WITHDRAWN = "withdrawn"

    question = models.ForeignKey(Question, models.PROTECT, related_name="answers")
    kind = models.CharField(max_length=10, choices=Kind.choices)
    resolution = models.TextField(blank=True)
    note = models.TextField(blank=True, validators=[MaxLengthValidator(MAX_TEXT_LENGTH)])
    stands_for = models.CharField(max_length=64, blank=True)  # the subject's fingerprint once the answer was applied
    answered_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Answer to {self.question}"

    @property
    def verb(self) -> str:
        if self.kind == self.Kind.CONFIRMED and not self.resolution:
            return "Answered"  # a question raised by hand has nothing to agree to
        return self.get_kind_display()


class CarriedAnswer(AppendOnly):
    """Says that an answer also stands under the names that a rename gave. Nobody answered anew."""

    answer = models.ForeignKey(Answer, models.PROTECT, related_name="carried")
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")  # its author declared the rename
    stands_for = models.CharField(max_length=64)

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.answer}, carried"


class Comment(AppendOnly):
    question = models.ForeignKey(Question, models.PROTECT, related_name="comments")
    text = models.TextField()
    author = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Comment on {self.question}"


class Trial(models.Model):
    """The measured effect of each of a question's options. It applies only until the map changes."""

    question = models.OneToOneField(Question, models.CASCADE, related_name="+")
    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="+")
    key = models.CharField(max_length=64)  # fingerprint of the map, the snapshot and the masked columns
    sealed = models.BinaryField()  # it quotes rows, so it is under the snapshot's key

    def __str__(self) -> str:
        return f"Trial of {self.question}"
