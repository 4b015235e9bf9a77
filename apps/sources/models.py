import hashlib
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Self

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.core.validators import MinValueValidator, RegexValidator
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone
from psycopg.conninfo import make_conninfo

from apps.accounts.models import User
from apps.core import vault
from apps.core.errors import Forbidden, Gone
from apps.sources.encrypted_files import open_encrypted
from seshat_engine.readers.connection import connection_string
from seshat_engine.snapshot import SnapshotFile

DESTROYED = (
    "Data destroyed: the rows behind this are gone. Counts and signatures stay. Give the table new data to go on."
)


def looked_up_data_destroyed(table_id: str) -> str:
    return (
        f"Data destroyed in {table_id}, which this map looks up. Give that table new data, then submit this map again."
    )


class Tls(models.TextChoices):
    """libpq's `sslmode`."""

    VERIFY_FULL = "verify-full", "Encrypt, and check the certificate and the host's name"
    VERIFY_CA = "verify-ca", "Encrypt, and check the certificate"
    REQUIRE = "require", "Encrypt, but do not check the certificate"
    DISABLE = "disable", "Do not encrypt"


class Schedule(models.IntegerChoices):
    """Hours between two profiles."""

    HOURLY = 1, "Every hour"
    DAILY = 24, "Every day"
    WEEKLY = 168, "Every week"


class ConnectionQuerySet(models.QuerySet["Connection"]):
    def closed_to(self, person: User) -> Self:
        return self.filter(pk__in=_ids_closed_to(person))

    def open_to(self, person: User) -> Self:
        return self.exclude(pk__in=_ids_closed_to(person))


def _ids_closed_to(person: User) -> set[int]:
    """Ids of the connections closed to a person. Every page asks and most get none, so this is no subquery."""
    named = list(Connection.people.through.objects.values_list("connection", "user"))
    return {connection for connection, _ in named} - {connection for connection, user in named if user == person.pk}


class Connection(models.Model):
    name = models.CharField(max_length=60, unique=True, error_messages={"unique": "A connection has this name."})
    locked_url = models.TextField()
    address = models.CharField(max_length=300)  # role, host and database: all of the URL that is ever shown again
    max_reads = models.PositiveSmallIntegerField("reads at once", default=2, validators=[MinValueValidator(1)])
    tls = models.CharField("TLS", max_length=11, choices=Tls.choices, blank=True)  # blank: as the URL says
    root_certificate = models.CharField(max_length=300, blank=True)  # a path on the server, or `system`
    last_check = models.JSONField(default=dict, blank=True)  # the engine's `ConnectionCheck`, or its `failure`
    checked_at = models.DateTimeField(default=timezone.now)
    people = models.ManyToManyField(User, blank=True, related_name="+")  # with nobody named, it is open to all

    objects = ConnectionQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("sources:connection", args=[self.pk])

    @property
    def audit_name(self) -> str:
        return f"connection:{self.name}"

    @property
    def url(self) -> str:
        """The full connection string. It holds the password, so never show or log it."""
        given = connection_string(vault.unlock(self.locked_url).decode())
        return make_conninfo(given, sslmode=self.tls or None, sslrootcert=self.root_certificate or None)

    def require_open_to(self, person: User) -> None:
        if Connection.objects.closed_to(person).filter(pk=self.pk).exists():
            raise Forbidden(f"The connection {self} is limited to named people. An admin can add you.")


class Delivery(models.Model):
    """Files uploaded together, to be read as one table."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    uploaded_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    confirmed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # who checked the preview
    confirmed_at = models.DateTimeField(null=True)
    meant_for = models.ForeignKey("Table", models.PROTECT, null=True, related_name="+")  # none for a new table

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

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> Path:
        return Path(settings.UPLOAD_FOLDER, str(self.pk))

    def open(self) -> BinaryIO:
        if not self.locked_key:
            raise Gone(DESTROYED)
        return open_encrypted(self.path, vault.unlock(self.locked_key), self.size)


class TableQuerySet(models.QuerySet["Table"]):
    def read_from(self, connection_ids: Collection[int]) -> Self:
        """Tables that read these connections, or look up one that does.

        Having once done so counts, or a change of source or of the map would expose old data.
        """
        once_read = Snapshot.objects.filter(connection__in=connection_ids).values("table")
        reading = Table.objects.filter(models.Q(connection__in=connection_ids) | models.Q(pk__in=once_read))
        return self.filter(pk__in=Table.ids_with_dependants(reading.values_list("pk", flat=True)))

    def looking_up(self, table_ids: Collection[str]) -> Self:
        """Other tables that look these up, or once did, directly or through others."""
        return self.filter(pk__in=Table.ids_with_dependants(table_ids).difference(table_ids))

    def closed_to(self, person: User) -> Self:
        closed = _ids_closed_to(person)
        return self.read_from(closed) if closed else self.none()

    def open_to(self, person: User) -> Self:
        return self.exclude(pk__in=Table.objects.closed_to(person))


class Table(models.Model):
    """Its rows come from a connection or a delivery. With neither, it is a scaffold that waits for data."""

    id = models.CharField(
        primary_key=True,  # the folder's name under `mappings/`, so it never changes
        max_length=63,
        validators=[RegexValidator(r"^[a-z][a-z0-9_]*\Z", "Use lower-case letters, digits and _, a letter first.")],
        error_messages={"unique": "Another table has this id. Choose a different one."},
    )
    connection = models.ForeignKey(Connection, models.PROTECT, null=True, blank=True, related_name="tables")
    schema = models.CharField(max_length=63, blank=True)
    relation = models.CharField(max_length=63, blank=True)
    delivery = models.OneToOneField(Delivery, models.PROTECT, null=True, blank=True)
    schedule = models.PositiveSmallIntegerField(choices=Schedule.choices, null=True, blank=True)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    # The ids that any revision of its map has looked up. They need not be those of tables that exist.
    looks_up = ArrayField(models.CharField(max_length=63), default=list, blank=True)

    objects = TableQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(condition=models.Q(connection=None) | models.Q(delivery=None), name="one_source")
        ]

    def __str__(self) -> str:
        return self.id

    def get_absolute_url(self) -> str:
        return reverse("table", args=[self.pk])

    @classmethod
    @contextmanager
    def locked(cls, table_id: str) -> Iterator["Table"]:
        """A transaction in which nobody else changes the table, its map, its answers or its signatures."""
        with transaction.atomic():
            yield cls.objects.select_for_update(no_key=True).get(pk=table_id)

    @classmethod
    @contextmanager
    def locked_with_lookers(cls, table_ids: Collection[str]) -> Iterator[dict[str, "Table"]]:
        """The same for these tables and all that look them up. So a table's lock also holds still all that it reaches.

        They are locked at once and in the order of their ids, so that no two changes can wait for each other.
        """
        with transaction.atomic():
            wanted, before = cls.ids_with_dependants(table_ids), transaction.savepoint()
            while True:
                locked = cls.objects.filter(pk__in=wanted).order_by("pk").select_for_update(no_key=True)
                tables = {table.pk: table for table in locked}
                if (now := cls.ids_with_dependants(table_ids)) <= wanted:
                    break
                # A lookup was added while this waited. Its table may come earlier in the order, so start again.
                transaction.savepoint_rollback(before)
                wanted = now
            transaction.savepoint_commit(before)
            yield tables

    @classmethod
    def ids_with_dependants(cls, table_ids: Iterable[str]) -> set[str]:
        """These ids, and those of the tables that look them up or once did, directly or through others."""
        found, lookers = set(table_ids), cls._lookers()
        while more := {pk for pk, read in lookers.items() if not found.isdisjoint(read)} - found:
            found |= more
        return found

    @classmethod
    def _lookers(cls) -> dict[str, list[str]]:
        return dict(cls.objects.exclude(looks_up=[]).values_list("pk", "looks_up"))

    @property
    def ids_with_looked_up(self) -> set[str]:
        """Its own id, and those of the tables that it looks up or once did, directly or through others."""
        found, lookers = {self.pk, *self.looks_up}, self._lookers() if self.looks_up else {}
        while more := {pk for one in found for pk in lookers.get(one, ())} - found:
            found |= more
        return found

    @property
    def audit_name(self) -> str:
        return f"table:{self.pk}"

    @property
    def has_source(self) -> bool:
        return bool(self.connection_id or self.delivery_id)

    @property
    def readers(self) -> models.QuerySet[User]:
        """The active users who may open the table."""
        reached = self.ids_with_looked_up
        once_read = Snapshot.objects.filter(table__in=reached).values("connection")
        sources = models.Q(tables__in=reached) | models.Q(pk__in=once_read)
        named = Connection.people.through.objects.filter(user=models.OuterRef(models.OuterRef("pk")))
        limiting = Connection.objects.filter(sources).exclude(people=None).exclude(pk__in=named.values("connection"))
        return User.objects.filter(~models.Exists(limiting), is_active=True)


class KnownColumn(models.Model):
    """A column that a table has or once had. It keeps the personal-data flag if the column leaves the source."""

    table = models.ForeignKey(Table, models.PROTECT, related_name="columns")
    name = models.TextField()
    is_sensitive = models.BooleanField(default=False)  # was ever proposed or marked as personal; never cleared
    held_reason = models.TextField(blank=True)  # why it is thought to hold the data of a personal column
    held_at = models.DateTimeField(null=True)  # a ruling from before this was about other data
    is_only_suspected = models.BooleanField(default=False)  # so no other table is held for sharing its values
    left_as = models.JSONField(null=True)  # the engine's `Outline` of it, when its personal data last left
    successor_ids = ArrayField(models.BigIntegerField(), default=list)  # the columns that seem to have that data now

    class Meta:
        db_table = "sources_column"  # as released
        constraints = [models.UniqueConstraint(fields=["table", "name"], name="one_column_per_name")]

    def __str__(self) -> str:
        return self.name


class Snapshot(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    table = models.ForeignKey(Table, models.PROTECT, related_name="snapshots")
    connection = models.ForeignKey(Connection, models.PROTECT, null=True, related_name="+")
    delivery = models.ForeignKey(Delivery, models.PROTECT, null=True, related_name="+")
    locked_key = models.TextField()
    fingerprint = models.CharField(max_length=64)
    is_destroyed = models.BooleanField(default=False)  # by governance; otherwise a snapshot with no key has expired
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.table_id} at {self.created_at:%Y-%m-%d %H:%M}"

    @property
    def path(self) -> Path:
        return Path(settings.SNAPSHOT_FOLDER, f"{self.pk}.parquet")

    @property
    def is_gone(self) -> bool:
        return not self.locked_key

    @property
    def key(self) -> bytes:
        if self.is_gone:
            raise Gone(DESTROYED if self.is_destroyed else "This snapshot has expired, and its rows with it.")
        return vault.unlock(self.locked_key)

    def key_with(self, looked_up: Iterable["Snapshot"]) -> bytes:
        """A key that is lost with this snapshot's, and also with that of any which its rows were joined to."""
        keys = [self.key]
        for other in sorted(looked_up, key=lambda other: other.table_id):
            if other.is_gone:
                raise Gone(looked_up_data_destroyed(other.table_id))
            keys.append(other.key)
        return hashlib.sha256(b"".join(keys)).digest() if keys[1:] else keys[0]

    def open(self) -> SnapshotFile:
        return SnapshotFile(self.path, self.key)
