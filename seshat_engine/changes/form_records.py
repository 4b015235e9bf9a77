"""Records that people fill in. A field with a title appears in the form; the product sets the others."""

import re
from collections.abc import Collection
from datetime import date
from typing import Any, ClassVar, Literal, Self, get_origin

from pydantic import Field

from seshat_engine.changes.labels import words
from seshat_engine.fingerprints import fingerprint
from seshat_engine.record import Record


def form_field(title: str, description: str | None = None, default: object = "", **limits: Any) -> Any:
    return Field(default=default, title=title, description=description, **limits)


def later_field(title: str, description: str | None, default: object, **limits: Any) -> Any:
    """A form field that stored records may lack. It is stored only when set, so saving one unchanged adds nothing."""
    return form_field(title, description, default, exclude_if=lambda value: value == default, **limits)


def required_text(title: str, description: str | None = None) -> Any:
    """A text field that may not be blank."""
    return Field(title=title, description=description, pattern=r"\S")


def is_blank(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else value is None or value == []


def hash_of(record: Record) -> str:
    # Without defaults, so that a field added later leaves old hashes as they are.
    return fingerprint(record.model_dump(mode="json", exclude_defaults=True))


def same_person(one: str, other: str) -> bool:
    """Two names of the form `Full Name (user name)` are compared by the user name, as the full name can change."""
    first, second = (re.sub(r".* (?=\([^ ()]+\)$)", "", " ".join(name.casefold().split())) for name in (one, other))
    return bool(first) and first == second


class FormRecord(Record):
    """A record that people fill in. It may be saved half done, and the packet lists what is still blank."""

    optional: ClassVar[tuple[str, ...]] = ()

    @property
    def hash(self) -> str:
        return hash_of(self)

    def titled(self, *, without: Collection[str] = ()) -> list[tuple[str, object]]:
        """The title and the readable value of each form field."""
        return [
            (
                field.title,
                words(getattr(self, name)) if get_origin(field.annotation) is Literal else getattr(self, name),
            )
            for name, field in type(self).model_fields.items()
            if field.title and name not in without
        ]

    def blanks(self) -> list[str]:
        fields = type(self).model_fields.items()
        return [
            f.title for name, f in fields if f.title and name not in self.optional and is_blank(getattr(self, name))
        ]

    def filled_from(self, defaults: "FormRecord") -> Self:
        """A copy with its blanks filled from the fields of the same name in `defaults`."""
        shared = type(self).model_fields.keys() & type(defaults).model_fields.keys()
        return self.model_copy(
            update={name: getattr(defaults, name) for name in shared if is_blank(getattr(self, name))}
        )


class Signoff(Record):
    """A signature that is valid only while the thing signed has this hash."""

    hash: str
    by: str
    on: date
    in_place_of: str = ""  # the person named, where they wrote what was signed

    @property
    def signer(self) -> str:
        return f"{self.by}, in place of {self.in_place_of}," if self.in_place_of else self.by

    def holds_for(self, signed_hash: str, named: str) -> bool:
        return self.hash == signed_hash and same_person(self.in_place_of or self.by, named)
