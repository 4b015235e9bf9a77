"""API schemas that several apps share."""

from typing import Annotated, Any
from uuid import UUID

from django.core.validators import MaxLengthValidator
from django.db import models
from ninja import Field, Schema

from apps.accounts.models import User
from apps.core.input_limits import FINGERPRINT_LENGTH, MAX_SECRET_LENGTH
from apps.sources.models import Connection


def stored_in(model: type[models.Model], name: str) -> Any:
    """Limits a text to what the model's field takes, so that the OpenAPI document states that limit."""
    field = model._meta.get_field(name)
    assert isinstance(field, models.Field)
    [limit] = (one.limit_value for one in field.validators if isinstance(one, MaxLengthValidator))
    return Field(max_length=limit)


Fingerprint = Annotated[str, Field(max_length=FINGERPRINT_LENGTH)]
Address = Annotated[str, Field(max_length=MAX_SECRET_LENGTH)]
ConnectionName = Annotated[str, stored_in(Connection, "name")]
UserNames = Annotated[list[Annotated[str, stored_in(User, "username")]], Field(max_length=1000)]


class Started(Schema):
    id: str
    job: UUID


class Named(Schema):
    name: str
