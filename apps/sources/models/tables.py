import hashlib
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import compress
from pathlib import Path
from typing import Self

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.core.validators import RegexValidator
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone

from apps.accounts.models import Role, User
from apps.core import vault
from apps.core.errors import Conflict, Gone
from apps.sources.models.connections import Connection, connection_ids_closed_to, keys_closed_to
from apps.sources.models.deliveries import DESTROYED, Delivery
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.source import ADDED_COLUMNS


def looked_up_data_destroyed(table_id: str) -> str:
    return (
        f"Data destroyed in {table_id}, which this map looks up. Give that table new data, then submit this map again."
    )


class Schedule(models.IntegerChoices):
    """Hours between two profiles."""

    HOURLY = 1, "Every hour"
    DAILY = 24, "Every day"
    WEEKLY = 168, "Every week"


class TableQuerySet(models.QuerySet["Table"]):
    def read_from(self, connection_ids: Collection[int]) -> Self:
        """Tables that read these connections, or look up one that does.

        Having once done so counts, or a change of source or of the map would expose old data.
        """
        return self.filter(pk__in=Table.ids_with_dependants(_ids_reading(connection_ids)))

    def looking_up(self, table_ids: Collection[str]) -> Self:
        """Other tables that look these up, or once did, directly or through others."""
        return self.filter(pk__in=Table.ids_with_dependants(table_ids).difference(table_ids))

    def closed_to(self, person: User) -> "TableQuerySet":
        """Of all tables, those that are limited to other people, and the removed ones, which are closed to everyone."""
        return Table.with_removed.filter(models.Q(pk__in=table_ids_limited_against(person)) | ~models.Q(former_id=""))

    def open_to(self, person: User) -> Self:
        return self.exclude(pk__in=table_ids_limited_against(person))

    def offered_to(self, person: User) -> Self:
        """Those that a person may pick for new work."""
        return self.open_to(person).filter(archived_at=None)


class _WithoutRemoved(models.Manager["Table"]):
    def get_queryset(self) -> models.QuerySet["Table"]:
        return super().get_queryset().filter(former_id="")


_TableManager = _WithoutRemoved.from_queryset(TableQuerySet)


def table_ids_limited_against(person: User) -> set[str]:
    """Ids of the tables, removed ones too, that a limit on them, on a connection or on a lookup keeps a person from."""
    closed = keys_closed_to(person, Table.people.through.objects.values_list("table", "user"))
    if connection_ids := connection_ids_closed_to(person):
        closed |= _ids_reading(connection_ids)
    return Table.ids_with_dependants(closed) if closed else closed


def _ids_reading(connection_ids: Collection[int]) -> set[str]:
    once_read = Snapshot.objects.filter(connection__in=connection_ids).values("table")
    reading = Table.objects.filter(models.Q(connection__in=connection_ids) | models.Q(pk__in=once_read))
    return set(reading.values_list("pk", flat=True))


class Table(models.Model):
    """Its rows come from a connection or from deliveries. With neither, it is a scaffold that waits for data."""

    id = models.CharField(
        primary_key=True,  # the folder's name under `mappings/`, so it never changes
        max_length=63,
        validators=[RegexValidator(r"^[a-z][a-z0-9_]*\Z", "Use lower-case letters, digits and _, a letter first.")],
        error_messages={"unique": "Another table has this id. Choose a different one."},
    )
    connection = models.ForeignKey(Connection, models.PROTECT, null=True, blank=True, related_name="tables")
    schema = models.CharField(max_length=63, blank=True)
    relation = models.CharField(max_length=63, blank=True)
    delivery = models.OneToOneField(Delivery, models.PROTECT, null=True, blank=True)  # the newest that it holds
    first_delivery = models.PositiveIntegerField(default=1)  # those before it came before a warehouse, and stay out
    file_column = models.BooleanField(default=False)  # each row says which file it came from
    delivery_column = models.BooleanField(default=False)  # and in which delivery
    schedule = models.PositiveSmallIntegerField(choices=Schedule.choices, null=True, blank=True)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    archived_at = models.DateTimeField(null=True, blank=True)
    people = models.ManyToManyField(User, blank=True, related_name="+")  # with nobody named, it is open to all
    # The ids that any revision of its map has looked up. They need not be those of tables that exist.
    looks_up = ArrayField(models.CharField(max_length=63), default=list, blank=True)
    # A removed table is set aside under another id, with its append-only records. This is the id that it had.
    former_id = models.CharField(max_length=63, blank=True, default="", db_default="")
    last_event_id = models.BigIntegerField(null=True, blank=True)  # later events on `former_id` are another table's

    objects = _TableManager()
    with_removed = TableQuerySet.as_manager()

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
        return dict(cls.with_removed.exclude(looks_up=[]).values_list("pk", "looks_up"))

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
    def id_in_maps(self) -> str:
        """Earlier maps that looked up a removed table still have the id that it had."""
        return self.former_id or self.id

    @property
    def added_columns(self) -> list[str]:
        return list(compress(ADDED_COLUMNS, [self.file_column, self.delivery_column]))

    @property
    def has_source(self) -> bool:
        return bool(self.connection_id or self.delivery_id)

    def can_be_mapped_by(self, person: User) -> bool:
        return person.holds(Role.ANALYST) and not self.archived_at

    def require_not_archived(self) -> None:
        if self.archived_at:
            raise Conflict(
                f"{self} is archived, so it takes no new data and no edit. Bring it back under Housekeeping."
            )

    @property
    def limits(self) -> list["Table | Connection"]:
        """The tables and connections that keep it to named people. Only someone whom they all name may open it."""
        tables, connections = self._limiting()
        return [*tables, *connections.distinct()]

    @property
    def allowed_people(self) -> models.QuerySet[User]:
        """The users whom no limit keeps from the table, active or not."""
        tables, connections = self._limiting()
        person = models.OuterRef(models.OuterRef("pk"))
        tables = tables.exclude(pk__in=Table.people.through.objects.filter(user=person).values("table"))
        named_on = Connection.people.through.objects.filter(user=person).values("connection")
        return User.objects.filter(~models.Exists(tables), ~models.Exists(connections.exclude(pk__in=named_on)))

    @property
    def readers(self) -> models.QuerySet[User]:
        """The active users who may open the table."""
        return self.allowed_people.filter(is_active=True)

    def _limiting(self) -> tuple[models.QuerySet["Table"], models.QuerySet[Connection]]:
        reached = self.ids_with_looked_up
        once_read = Snapshot.objects.filter(table__in=reached).values("connection")
        sources = Connection.objects.filter(models.Q(tables__in=reached) | models.Q(pk__in=once_read))
        return Table.with_removed.filter(pk__in=reached).exclude(people=None), sources.exclude(people=None)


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


class ColumnRename(models.Model):
    """A person's word that a column of the source goes on under another name."""

    table = models.ForeignKey(Table, models.PROTECT, related_name="renames")
    old = models.TextField()
    new = models.TextField()
    declared_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    is_carried = models.BooleanField(default=False)  # into the map and all else that names the column

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.old} to {self.new}"


class Snapshot(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    table = models.ForeignKey(Table, models.PROTECT, related_name="snapshots")
    connection = models.ForeignKey(Connection, models.PROTECT, null=True, related_name="+")
    delivery = models.ForeignKey(Delivery, models.PROTECT, null=True, related_name="+")  # the newest in it
    delivery_numbers = ArrayField(models.PositiveIntegerField(), default=list)  # of all that it has rows from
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
