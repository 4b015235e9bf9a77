from datetime import datetime
from typing import ClassVar

from django.conf import settings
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


class UnknownGroups(models.TextChoices):
    """Why a sign-in did not tell a person's groups. Each label gives the cause and the remedy."""

    ABSENT = (
        "absent",
        "The provider sent no groups claim, in the ID token or at its userinfo endpoint. Some providers leave it out "
        "for a person who has no groups. Otherwise, have the provider send it, and check "
        "SESHAT_WEB_OIDC_GROUPS_CLAIM and SESHAT_WEB_OIDC_SCOPES.",
    )
    TOO_MANY = (
        "too_many",
        "The provider left the groups out because there are too many, as Entra does past 200. "
        "Have it send only the groups that are assigned to this application.",
    )
    NO_USERINFO = (
        "no_userinfo",
        "The ID token has no groups claim, and the provider's userinfo endpoint failed or described someone else. "
        "Sign in again. If that fails too, have the provider put the claim in the ID token.",
    )


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username=(username or "").lower())

    def holding(self, *roles: str) -> models.QuerySet["User"]:
        return self.filter(is_active=True, roles__overlap=list(roles))

    def with_unknown_groups(self) -> models.QuerySet["User"]:
        return self.filter(is_active=True).exclude(unknown_groups="")


class User(AbstractBaseUser):
    username = models.CharField(
        "user name",
        max_length=60,
        unique=True,
        validators=[RegexValidator(r"^[a-z0-9][a-z0-9._@-]*\Z", "Use letters, digits and . _ @ - only.")],
        error_messages={"unique": "Someone already has this user name."},
    )
    full_name = models.CharField(max_length=120, validators=[_FITS_A_SIGNATURE])
    # Each `name` and the time `until` which they had it, oldest first. Here, so that naming a signer needs no query.
    former_names = models.JSONField(default=list, blank=True)
    email = models.EmailField("e-mail", blank=True)
    roles = ArrayField(models.CharField(max_length=20, choices=Role.choices))
    is_active = models.BooleanField(default=True)
    sso_subject = models.TextField(blank=True)  # the provider and its id for them, if they sign in through one
    unknown_groups = models.CharField(max_length=20, blank=True)  # an `UnknownGroups`, from their last sign-in
    reset_asked_at = models.DateTimeField(null=True, blank=True)  # while a password link waits to be mailed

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

    def name_at(self, moment: datetime) -> str:
        """The name for anything that they signed or decided then, which a later change of name must not alter."""
        former = (one["name"] for one in self.former_names if moment < datetime.fromisoformat(one["until"]))
        return next(former, self.full_name)

    @property
    def all_names(self) -> list[str]:
        """The present one first."""
        return list(dict.fromkeys([self.full_name, *(one["name"] for one in self.former_names)]))

    @property
    def needs_password(self) -> bool:
        return self.is_active and not self.sso_subject and not self.has_usable_password()

    @property
    def misses_mail(self) -> bool:
        return bool(settings.EMAIL_HOST) and not self.email

    @property
    def missed_without_address(self) -> str:
        if not settings.EMAIL_HOST:
            return "It goes into exported commits. Once mail is set up, notices and password links need it too."
        links = "" if self.sso_subject else ", and no link for a forgotten password"
        return f"No notice is sent when a question or a review waits{links}."

    @property
    def audit_name(self) -> str:
        return f"person:{self.username}"

    @property
    def role_names(self) -> str:
        return ", ".join(str(role.label) for role in Role if role in self.roles)

    @property
    def has_roles_from_groups(self) -> bool:
        return bool(self.sso_subject) and not settings.OIDC_BY_INVITATION

    @property
    def why_groups_are_unknown(self) -> str:
        return UnknownGroups(self.unknown_groups).label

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
