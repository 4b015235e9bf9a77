import hashlib
import uuid
from pathlib import Path
from typing import BinaryIO

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.accounts.models import User
from apps.core import vault
from apps.core.errors import Gone
from apps.sources.encrypted_files import open_encrypted

DESTROYED = (
    "Data destroyed: the rows behind this are gone. Counts and signatures stay. Give the table new data to go on."
)


class Mode(models.TextChoices):
    """What a delivery does to the rows that its table holds."""

    APPEND = "append", "Add rows"
    PERIOD = "period", "Replace a period"
    REPLACE = "replace", "Replace all"


class Delivery(models.Model):
    """Files uploaded together, to be read as one table."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    uploaded_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    confirmed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # who checked the preview
    confirmed_at = models.DateTimeField(null=True)
    meant_for = models.ForeignKey("Table", models.PROTECT, null=True, related_name="+")  # none for a new table
    number = models.PositiveIntegerField(null=True)  # its place among the table's, once it is confirmed
    mode = models.CharField(max_length=7, choices=Mode.choices, default=Mode.REPLACE)
    period = models.JSONField(null=True)  # the engine's `Period`, if it replaces one
    corrects = models.ForeignKey("self", models.PROTECT, null=True, related_name="corrections")  # and takes its number
    # Nobody looked at these files: they read as that delivery's did, and `confirmed_by` is who confirmed those.
    read_as = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    allows_same_rows = models.BooleanField(
        default=False
    )  # its uploader says that a file only looks like an earlier one
    failure = models.TextField(blank=True)  # why its rows could not be taken in
    taken_back_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    taken_back_at = models.DateTimeField(null=True)
    # Until it is confirmed: what the uploader has chosen for the table, and what that was measured to do.
    choices = models.JSONField(default=dict)
    effect = models.JSONField(default=dict)

    class Meta:
        ordering = ["created_at"]
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return ", ".join(upload.name for upload in self.uploads.all())

    def get_absolute_url(self) -> str:
        return reverse("sources:preview", args=[self.pk])

    @property
    def is_destroyed(self) -> bool:
        return not any(upload.locked_key for upload in self.uploads.all())


class Upload(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    delivery = models.ForeignKey(Delivery, models.CASCADE, related_name="uploads")
    position = models.PositiveSmallIntegerField()
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    locked_key = models.TextField()
    read_options = models.JSONField(default=dict)
    digest = models.CharField(max_length=64, blank=True)  # of its bytes; blank if it was stored before those were kept
    sealed_reading = models.BinaryField(default=b"")  # the engine's `FilePreview` under these options, with no cells
    row_count = models.BigIntegerField(null=True)  # with the next, known once it has been read to its end
    rows_fingerprint = models.CharField(max_length=64, blank=True)
    member_fingerprints = models.JSONField(default=dict)  # the same of each file in an archive, by its name

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> Path:
        return Path(settings.UPLOAD_FOLDER, str(self.pk))

    @property
    def rows_path(self) -> Path:
        return self.path.with_suffix(".rows")

    @property
    def key(self) -> bytes:
        if not self.locked_key:
            raise Gone(DESTROYED)
        return vault.unlock(self.locked_key)

    @property
    def rows_key(self) -> bytes:
        """For what was parsed from the file. The file's own key counts its nonces, so nothing else may use it."""
        return hashlib.sha256(b"rows" + self.key).digest()

    def open(self) -> BinaryIO:
        return open_encrypted(self.path, self.key, self.size)
