"""What a reconciliation found. It holds counts and totals, never a value from a row."""

from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from pydantic import Field

from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.outcome import UnpivotEffect
from seshat_engine.profile.model import Amount
from seshat_engine.record import Record, added_later
from seshat_engine.sql.blueprint import OtherBuild

State = Literal["matched", "unexplained", "explained_pending_approval", "accepted_by_authority"]
CheckCode = Literal[
    "upload", "tolerance", "tables", "rows", "totals", "keys", "checksums", "calendar", "orphans", "lookups"
]

NO_DATE, ALL_ROWS = "no date", "all rows"
LARGEST_SHARE = Decimal("0.001")  # of a total, that a tolerance can ever cover


class AmountTolerance(Record):
    """The tolerance for totals. Rows, keys and checksums have none."""

    amount: Amount = Field(default=Decimal(0), ge=0)  # for each measure in each window

    def at_most(self, widest: Decimal | None) -> "AmountTolerance":
        return self if widest is None else AmountTolerance(amount=min(self.amount, widest))


class LayerTotals(Record):
    source: Amount  # of the accepted rows
    silver: Amount
    gold: Amount
    difference: Amount  # added up row by row without signs, so that errors cannot offset each other

    def allowance(self, tolerance: AmountTolerance) -> Decimal:
        """How far this total may be off. Whole numbers are counts, which no rounding can move."""
        is_count = self.source.same_quantum(Decimal(1))
        return Decimal(0) if is_count else min(tolerance.amount, (abs(self.source) * LARGEST_SHARE).normalize())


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


class LookupCount(Record):
    """A lookup's rows in the warehouse, beside those of the signed dry run."""

    id: str
    table: str  # the silver table that it reads
    matched: int
    unmatched: int
    approved_matched: int
    approved_unmatched: int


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
    upload_rows: int | None = None  # of the upload, if bronze was compared with one
    newer_upload: str = added_later("")  # its snapshot's fingerprint, if bronze held newer rows than the approved
    # On bronze as it was read. The windows count the rows that it makes.
    unpivot: UnpivotEffect | None = Field(default=None, exclude_if=lambda effect: effect is None)
    lookups: list[LookupCount] = added_later([])
    looked_up: dict[str, OtherBuild] = added_later({})  # how those tables were to be built at the time

    @property
    def evidence_hash(self) -> str:
        # An absent field is left out, so that a run stored without it keeps the hash that the audit log cites.
        return fingerprint({name: value for name, value in self.to_plain().items() if value is not None})

    @property
    def has_rows(self) -> bool:
        return any(window.accepted for window in self.windows)

    @property
    def layers(self) -> str:
        return "Bronze, silver and gold" if len(self.tables) > 2 else "Bronze and silver"

    @property
    def upload_in_words(self) -> str:
        return "the table's newest data at the time" if self.newer_upload else "the approved upload"

    @property
    def tolerance_in_words(self) -> str:
        """Follows "with". It goes wherever a result is stated."""
        if not self.tolerance.amount:
            return "no tolerance"
        return (
            f"a tolerance of {self.tolerance.amount:,f} for each amount in each window, "
            f"but at most {LARGEST_SHARE:.1%} of its total"
        )

    def has_gap_in(self, check: CheckCode) -> bool:
        return any(gap.check == check for gap in self.gaps)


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
