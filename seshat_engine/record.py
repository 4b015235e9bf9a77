from dataclasses import fields
from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Record(BaseModel):
    """Base class for immutable values that are stored as JSON. A field added later needs a default."""

    model_config = ConfigDict(frozen=True, populate_by_name=True)

    def to_plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)


def added_later(default: Any) -> Any:
    """A field that is not stored while it is unused, so that an older record keeps its JSON and its hash."""
    return Field(default=default, exclude_if=lambda value: value == default)


def repr_without_unused(rule: Any, *later_fields: str) -> str:
    """A dataclass's `repr`, less the later fields that it does not use: stored checksums hash it without them."""
    shown = (one.name for one in fields(rule) if one.name not in later_fields or getattr(rule, one.name))
    return f"{type(rule).__qualname__}({', '.join(f'{name}={getattr(rule, name)!r}' for name in shown)})"
