from typing import Any

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Base class for immutable values that are stored as JSON. A field added later needs a default."""

    model_config = ConfigDict(frozen=True, populate_by_name=True)

    def to_plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)
