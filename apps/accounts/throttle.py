"""Slows the guessing of passwords. It counts by user name, because behind a proxy everyone has one address."""

from datetime import timedelta

from django.utils import timezone

from apps.accounts.models import Attempt
from apps.core.errors import Conflict
from seshat_engine.fingerprints import sha256

_MAX_ATTEMPTS, _WINDOW_MINUTES = 8, 5


def count_attempt(name: str) -> None:
    """Call this before checking the password, so that concurrent requests cannot slip past the limit."""
    Attempt.objects.filter(at__lt=timezone.now() - timedelta(minutes=_WINDOW_MINUTES)).delete()
    attempt = Attempt.objects.create(name_hash=_hashed(name))
    if Attempt.objects.filter(name_hash=attempt.name_hash).count() > _MAX_ATTEMPTS:
        attempt.delete()  # refused tries do not lengthen the wait
        raise Conflict(f"There have been too many tries. Wait {_WINDOW_MINUTES} minutes, then try again.")


def forget_attempts(name: str) -> None:
    Attempt.objects.filter(name_hash=_hashed(name)).delete()


def _hashed(name: str) -> str:
    return sha256(name.lower())  # people do type their password into the wrong box
