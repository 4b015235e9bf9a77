from collections.abc import Iterable
from typing import Self, TypeVar

from django.core.validators import MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from psycopg.conninfo import make_conninfo

from apps.accounts.models import User
from apps.core import vault
from apps.core.errors import Forbidden
from seshat_engine.readers.connection import connection_string

_Key = TypeVar("_Key")


class Tls(models.TextChoices):
    """libpq's `sslmode`."""

    VERIFY_FULL = "verify-full", "Encrypt, and check the certificate and the host's name"
    VERIFY_CA = "verify-ca", "Encrypt, and check the certificate"
    REQUIRE = "require", "Encrypt, but do not check the certificate"
    DISABLE = "disable", "Do not encrypt"


class ConnectionQuerySet(models.QuerySet["Connection"]):
    def closed_to(self, person: User) -> Self:
        return self.filter(pk__in=connection_ids_closed_to(person))

    def open_to(self, person: User) -> Self:
        return self.exclude(pk__in=connection_ids_closed_to(person))


def connection_ids_closed_to(person: User) -> set[int]:
    """Ids of the connections closed to a person. Every page asks and most get none, so this is no subquery."""
    return keys_closed_to(person, Connection.people.through.objects.values_list("connection", "user"))


def keys_closed_to(person: User, named: Iterable[tuple[_Key, int]]) -> set[_Key]:
    """Of pairs of a key and a user who is named on it, the keys that name only others."""
    pairs = list(named)
    return {key for key, _ in pairs} - {key for key, user in pairs if user == person.pk}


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
