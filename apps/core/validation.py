from django.core.exceptions import ValidationError
from django.db import models
from django.utils.datastructures import MultiValueDict

from apps.core.errors import Invalid


def save_valid(instance: models.Model) -> None:
    """Validates and saves a model instance, or raises `Invalid` with every problem."""
    for field in instance._meta.concrete_fields:
        value = getattr(instance, field.attname)
        if isinstance(value, str) and not is_storable(value):
            raise Invalid(f"The {field.verbose_name} holds a character that is not text. Type it again.")
    try:
        instance.full_clean()
    except ValidationError as error:
        problems = [
            message if name == "__all__" else f"{name.replace('_', ' ').capitalize()}: {message}"
            for name, messages in error.message_dict.items()
            for message in messages
        ]
        raise Invalid(" ".join(problems)) from None
    instance.save()


def require_text(sent: object) -> None:
    """Refuses a form, a query string or JSON if any name or value in it could not be stored."""
    unchecked = [sent]
    while unchecked:
        match item := unchecked.pop():
            case str() if not is_storable(item):
                raise Invalid("What was sent holds a character that is not text, such as NUL. Remove it and try again.")
            case MultiValueDict():
                unchecked += item.lists()
            case dict():
                unchecked += item.items()
            case list() | tuple():
                unchecked += item


def is_storable(text: str) -> bool:
    """PostgreSQL stores neither NUL nor half of a surrogate pair."""
    return "\0" not in text and text.encode(errors="replace").decode() == text
