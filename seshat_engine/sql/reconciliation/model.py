"""What a reconciliation found. It holds counts and totals, never a value from a row."""

from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from pydantic import Field

from seshat_engine.fingerprints import fingerprint
from seshat_engine.profile.model import Amount
from seshat_engine.record import Record

State = Literal["matched", "unexplained", "explained_pending_approval", "accepted_by_authority"]
CheckCode = Literal["tables", "rows", "totals", "keys", "checksums", "calendar", "orphans"]

NO_DATE, ALL_ROWS = "no date", "all rows"


class AmountTolerance(Record):
    """The tolerance for totals. Rows, keys and checksums have none."""

    amount: Amount = Field(default=Decimal(0), ge=0)  # for each measure in each window


class LayerTotals(Record):
    source: Amount  # of the accepted rows
    silver: Amount
    gold: Amount
    difference: Amount  # added up row by row without signs, so that errors cannot offset each other


class Differences(Record):
    """Counts of the rows that differ between a table and the one that it is made from."""

    missing: int = 0
    unexpected: int = 0
    changed: int = 0  # keys on both sides whose checksums differ


class Window(Record):
    label: str  # a month such as 2024-03, NO_DATE, or ALL_ROWS for a table with no calendar
    source: int
    accepted: int
    rejected: int  # by the map's filters. The rest hold a value that the map does not provide for
    silver: int
    gold: int | None = None
    in_silver: Differences = Differences()
    in_gold: Differences = Differences()
    totals: dict[str, LayerTotals] = {}


class FaultCount(Record):
    """A figure about a whole table that should be zero."""

    check: CheckCode
    label: str
    found: int


class WarehouseGap(Record):
    check: CheckCode
    window: str | None = None
    message: str


class ReconciliationResult(Record):
    table_id: str
    revision: int
    digest: str
    tolerance: AmountTolerance
    read_at: datetime
    tables: list[str]
    windows: list[Window]
    counts: list[FaultCount]
    gaps: list[WarehouseGap]
    limits: list[str] = []  # what it could not look at

    @property
    def evidence_hash(self) -> str:
        return fingerprint(self.to_plain())


class GapExplanation(Record):
    by: str
    on: date
    text: str = Field(pattern=r"\S")


class GapAcceptance(Record):
    by: str
    on: date
    note: str = ""


def state_of(
    reconciliation: ReconciliationResult,
    explanation: GapExplanation | None = None,
    acceptance: GapAcceptance | None = None,
) -> State:
    """The reconciliation's state. An acceptance counts only if the gaps have been explained."""
    if not reconciliation.gaps:
        return "matched"
    if explanation is None:
        return "unexplained"
    return "accepted_by_authority" if acceptance else "explained_pending_approval"
