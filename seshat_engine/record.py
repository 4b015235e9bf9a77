from typing import Any

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """A measurement or a fact: immutable, and stored as JSON. A field added later needs a default."""

    model_config = ConfigDict(frozen=True, populate_by_name=True)

    def to_plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)
