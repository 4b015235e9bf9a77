"""What is known of a relationship. It holds names and counts, never a value from a row, so it can be stored."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from seshat_engine.profile.model import Profile
from seshat_engine.record import Record
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.values import NumberFormat

Cardinality = Literal["many_to_one", "one_to_one", "key_repeats"]
NearMissKind = Literal["number", "letter_case", "date"]


@dataclass(frozen=True, eq=False)
class ProfiledTable:
    name: str
    snapshot: SnapshotFile
    profile: Profile  # its counts are enough: `values` is not read


class RelationshipEnd(Record):
    table: str
    columns: list[str]  # source names, paired by position with those of the other end

    @property
    def label(self) -> str:
        return f"{self.table}.{' + '.join(self.columns)}"


class MatchRemedy(Record):
    """How to clean one pair of columns so that they match. The keys are those of a column in a map."""

    kind: NearMissKind
    from_column: str
    to_column: str
    from_keys: dict[str, str]  # such as {"silver_type": "integer"} or {"letter_case": "upper"}
    to_keys: dict[str, str]
    from_number_format: NumberFormat | None = None  # that column's `number_format`, where it has leading zeros
    to_number_format: NumberFormat | None = None
    advice: str


class NearMiss(Record):
    """Rows that differ from their match only in spelling, such as `007` from `7`."""

    remedies: list[MatchRemedy]  # one for each pair of columns that needs one
    matched: int  # after the remedies
    orphans: int


class Relationship(Record):
    """Rows of `child` (`from` in JSON) refer to rows of `parent` (`to`). `rows` = `matched` + `orphans` + `blank`."""

    child: RelationshipEnd = Field(alias="from")
    parent: RelationshipEnd = Field(alias="to")
    rows: int
    matched: int  # as written, but trimmed
    orphans: int
    blank: int  # a column is empty, or holds a placeholder such as N/A that matches nothing
    cardinality: Cardinality  # after any remedy, as are the next three
    parent_rows: int
    parent_rows_matched: int
    parent_rows_repeated: int  # that share their key with another row
    as_of: str | None = None  # where the key repeats, the parent's date column with which it does not
    near_miss: NearMiss | None = None
    declared: bool = False
    reasons: list[str] = []  # why it is proposed, as sentences

    @property
    def label(self) -> str:
        return f"{self.child.label} > {self.parent.label}"

    @property
    def is_many_to_one(self) -> bool:
        """Whether no row can match more than one row. One to one counts."""
        return self.cardinality != "key_repeats"

    @property
    def cardinality_text(self) -> str:
        if self.as_of:
            return f"many to one only as of {self.as_of}"
        return self.cardinality.replace("_", " ") if self.is_many_to_one else "not many to one: the key repeats"
