"""Checks and re-encrypts the values under the instance's key: by convention, each field named `locked_...`."""

from collections.abc import Iterator

from cryptography.fernet import InvalidToken
from django.apps import apps
from django.db import models, transaction

from apps.core import vault


def count_unreadable() -> int:
    return sum(not _can_decrypt(locked) for _, _, locked in _locked_values())


@transaction.atomic
def reencrypt_all() -> int:
    """Encrypts every value under the first key, after which the others can be dropped."""
    # Matching on the old value leaves alone what was changed, or destroyed, in the meantime.
    return sum(row.update(**{name: vault.lock(vault.unlock(locked))}) for row, name, locked in _locked_values())


def _locked_values() -> Iterator[tuple[models.QuerySet[models.Model], str, str]]:
    for model in apps.get_models():
        rows = model._default_manager
        for name in (field.name for field in model._meta.concrete_fields if field.name.startswith("locked_")):
            for pk, locked in rows.exclude(**{name: ""}).values_list("pk", name):
                yield rows.filter(pk=pk, **{name: locked}), name, locked


def _can_decrypt(locked: str) -> bool:
    try:
        vault.unlock(locked)
    except InvalidToken:
        return False
    return True
