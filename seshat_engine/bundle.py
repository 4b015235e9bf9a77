"""The bundle is what people sign. It is frozen as text when a map is submitted, and the digest hashes that text."""

import json
from datetime import date
from typing import Any, Literal, Self

from pydantic import Field

from seshat_engine.fingerprints import canonical_json, sha256
from seshat_engine.record import Record, added_later


class Signature(Record):
    name: str
    role: Literal["analyst", "governance", "data_owner"]
    on: date


class Provenance(Record):
    table_id: str
    revision: int
    source_system: str  # the connection's name, or `upload`
    snapshot_fingerprint: str | None  # None, as is the date, until the table has been profiled
    profiled_on: date | None
    profiled_by: str
    reading_confirmed: Signature | None = None  # who confirmed the preview of a file


class QuestionRecord(Record):
    id: str  # Q1, Q2...
    text: str
    why: str
    owner: str  # a role
    default: str
    status: Literal["open", "answered", "closed", "withdrawn"]
    resolution: str = ""
    answered_by: str = ""
    answered_on: date | None = None
    carried_by: str = added_later("")  # who declared the rename that carried the answer


class DecisionRecord(Record):
    step: int
    subject: str  # a source column, or empty for the whole step
    by: str
    on: date
    reason: str = ""
    # A `DecisionMethod`. It is left out where none was recorded, so that those decisions keep their digest.
    method: str = Field(default="", exclude_if=lambda method: not method)
    carried_by: str = added_later("")  # who declared the rename that carried it


class RenameRecord(Record):
    """A source column that an earlier submission has under another name."""

    revision: int  # that submission's
    old: str
    new: str  # in the next submission
    by: str
    on: date


class Pin(Record):
    """A table that the map reaches through its lookups, as it was when the map was signed."""

    table: str
    digest: str
    snapshot_fingerprint: str | None  # of the rows that the lookups were tried on
    columns: list[str]  # the silver names relied on. With none, the table only has to be built first
    dimensions: list[str]  # the attributes of shared dimensions, as `dim_product.category`
    relied_on: str  # the fingerprint of just those rules; see `maps.reliance`


class Bundle(Record):
    """The map, profile and outcome stay plain JSON here, so that a later model cannot alter what was signed."""

    format: Literal[1, 2] = 1  # 2 if it has lookups
    provenance: Provenance
    map: dict[str, Any]
    questions: list[QuestionRecord]
    decisions: list[DecisionRecord]
    profile: dict[str, Any]  # counts only
    # The same of the rows that the map's unpivot makes. It is left out without one, so that those keep their digest.
    unpivoted: dict[str, Any] | None = Field(default=None, exclude_if=lambda profile: profile is None)
    lookups: list[Pin] = added_later([])  # every table reached, each after those that it looks up
    renames: list[RenameRecord] = added_later([])  # the earliest first
    outcome: dict[str, Any] | None
    files: dict[str, str]  # the five artifacts by file name, with the gate still OPEN


class SealedBundle(Record):
    text: str

    @classmethod
    def of(cls, bundle: Bundle) -> Self:
        return cls(text=canonical_json(bundle.to_plain()))

    @property
    def digest(self) -> str:
        return sha256(self.text)

    def open(self) -> Bundle:
        return Bundle.model_validate(json.loads(self.text))


class Clearance(Record):
    """The signatures that approved one bundle. They are all that an export adds to the bundle's files."""

    submitted: Signature
    approvals: list[Signature]
    notes: list[str] = []  # what an auditor should know, such as who created a reviewer's account


class Revocation(Record):
    clearance: Clearance  # the approval that was revoked
    by: Signature
    reason: str
