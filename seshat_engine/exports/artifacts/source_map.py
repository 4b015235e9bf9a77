"""`source-map.yaml`."""

from collections.abc import Sequence

from seshat_engine.bundle import Signature
from seshat_engine.maps.document import SourceMap
from seshat_engine.markup.yaml_text import to_yaml

REVIEWER_FIELDS = ("reviewed_by", "reviewed_on")
_AFTER_META = "\ndefaults:\n"


def render(source_map: SourceMap) -> str:
    return to_yaml(source_map.to_plain())


def with_reviewers(frozen: str, approvals: Sequence[Signature]) -> str:
    """Adds two lines to `meta` and leaves every other byte as it was signed."""
    values = ", ".join(approval.name for approval in approvals), max(approval.on for approval in approvals).isoformat()
    lines = to_yaml({"meta": dict(zip(REVIEWER_FIELDS, values, strict=True))}).removeprefix("meta:").rstrip("\n")
    return frozen.replace(_AFTER_META, lines + _AFTER_META, 1)
