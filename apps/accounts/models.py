from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.postgres.fields import ArrayField
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone

from apps.core.errors import Forbidden

# The kit reads a signature as `Name (role)`.
_FITS_A_SIGNATURE = RegexValidator(r"[()\x00-\x1f]", "Leave out parentheses and line breaks.", inverse_match=True)


class Role(models.TextChoices):
    ANALYST = "analyst", "analyst"
    GOVERNANCE = "governance", "governance"
    DATA_OWNER = "data_owner", "data owner"
    ADMIN = "admin", "admin"


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username=(username or "").lower())

    def holding(self, *roles: str) -> models.QuerySet["User"]:
        return self.filter(is_active=True, roles__overlap=list(roles))


class User(AbstractBaseUser):
    username = models.CharField(
        "user name",
        max_length=60,
        unique=True,
        validators=[RegexValidator(r"^[a-z0-9][a-z0-9._@-]*\Z", "Use letters, digits and . _ @ - only.")],
        error_messages={"unique": "Someone already has this user name."},
    )
    full_name = models.CharField(max_length=120, validators=[_FITS_A_SIGNATURE])
    email = models.EmailField("e-mail", blank=True)
    roles = ArrayField(models.CharField(max_length=20, choices=Role.choices))
    is_active = models.BooleanField(default=True)
    sso_subject = models.TextField(blank=True)  # the provider and its id for them, if they sign in through one

    objects: ClassVar[UserManager] = UserManager()
    via_token = False  # set on the instance that an API token signed in

    USERNAME_FIELD = "username"

    class Meta:
        ordering = ["full_name"]
        constraints = [
            models.UniqueConstraint(fields=["sso_subject"], condition=~models.Q(sso_subject=""), name="one_per_subject")
        ]

    def __str__(self) -> str:
        return self.full_name

    @property
    def audit_name(self) -> str:
        return f"person:{self.username}"

    @property
    def role_names(self) -> str:
        return ", ".join(str(role.label) for role in Role if role in self.roles)

    def holds(self, *roles: str) -> bool:
        return self.is_active and any(role in self.roles for role in roles)

    def require(self, *roles: str, to: str) -> None:
        if not self.holds(*roles):
            needed = " or ".join(str(Role(role).label) for role in roles)
            raise Forbidden(f"You need the {needed} role to {to}. An admin can give it to you.")

    def require_in_person(self, *, to: str) -> None:
        if self.via_token:
            raise Forbidden(f"A token cannot {to}. Sign in and do it yourself.")


class Invitation(models.Model):
    """A one-time link. Only its hash is stored."""

    secret_hash = models.CharField(max_length=64, unique=True)
    full_name = models.CharField(max_length=120, blank=True, validators=[_FITS_A_SIGNATURE])
    email = models.EmailField("e-mail", blank=True)
    roles = ArrayField(models.CharField(max_length=20, choices=Role.choices))
    invited_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True)  # nobody, for the first admin
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.full_name or "The first administrator"


class Attempt(models.Model):
    """A recent sign-in or password-reset attempt, counted for rate limiting."""

    name_hash = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Attempt at {self.at:%H:%M}"


class ApiToken(models.Model):
    owner = models.ForeignKey(User, models.PROTECT, related_name="tokens")
    name = models.CharField(max_length=80)
    secret_hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_usable(self) -> bool:
        return self.revoked_at is None and self.expires_at > timezone.now()
