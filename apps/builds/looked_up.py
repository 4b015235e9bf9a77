"""The tables that an approved map reaches through its lookups, which must be built before it."""

from dataclasses import dataclass

from apps.builds.newest_rows import newest_rows
from apps.builds.options import latest_checkpoint, options_for, reached_approvals
from apps.reviews.models import PinnedTable, Submission
from apps.reviews.rounds import Round, Rounds
from apps.sources.models import Connection, Snapshot
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.sql.blueprint import Blueprint, BuildOptions
from seshat_engine.sql.drafts import ApprovedRows


@dataclass(frozen=True)
class NeededTable:
    """A table that is deployed first, as the Build page lists it."""

    table_id: str
    revision: int
    reads: list[str]  # those of its tables that the drafts read. None, if it is only reached through another
    connection: Connection | None  # none for an upload
    is_elsewhere: bool  # its connection is not the one that the drafts are deployed in


def needed_tables(submission: Submission, blueprint: Blueprint, deployed_in: Connection | None) -> list[NeededTable]:
    signed = {table: one.submission for table, one in reached_approvals(submission).items()}
    sources = {table: one.snapshot.connection for table, one in signed.items()}
    warehouse = deployed_in or next(filter(None, sources.values()), None)
    return [
        NeededTable(
            table_id=table,
            revision=one.revision.number,
            reads=[needed.label for needed in blueprint.needed if needed.owner == table],
            connection=sources[table],
            is_elsewhere=sources[table] not in (None, warehouse),
        )
        for table, one in signed.items()
    ]


def as_approved_today(submission: Submission) -> dict[str, ApprovedRows]:
    """What a warehouse should hold. Only an upload's rows can be compared with it, so only those are opened."""
    return {
        table: _rows(one, None if one.submission.snapshot.connection_id else one.submission.snapshot)
        for table, one in reached_approvals(submission).items()
    }


def newer_uploads(submission: Submission) -> dict[str, SnapshotFile]:
    """By table, for this one and those that it reaches: the rows that have come since its approval and fit its map."""
    own = next(one for one in Rounds(submission.table).all if one.submission == submission)
    found = {}
    for table, approval in {submission.table_id: own, **reached_approvals(submission)}.items():
        newest = newest_rows(approval.submission)
        if newest and newest.is_newer and not newest.why_not_landed(approval.release(BuildOptions()).blueprint):
            found[table] = newest.snapshot.open()
    return found


def as_pinned(submission: Submission) -> list[ApprovedRows]:
    """The rows that the signed dry run looked up, each table after those that it looks up."""
    pins = {pin.other.table_id: pin for pin in submission.pins.all()}
    found: dict[str, ApprovedRows] = {}

    def add(pin: PinnedTable) -> None:
        if pin.other.table_id not in found:
            approval = _approval_for(pin)
            for earlier in approval.submission.pins.all():
                add(pins.get(earlier.other.table_id, earlier))
            found[pin.other.table_id] = _rows(approval, pin.snapshot)

    for pin in pins.values():
        add(pin)
    return list(found.values())


def _approval_for(pin: PinnedTable) -> Round:
    """The one in force is what gets deployed, but only its own rows are sure to fit it."""
    rounds = Rounds(pin.other.table)
    pinned, latest = next(one for one in rounds.all if one.submission == pin.other), rounds.last_approved
    return (
        latest if latest and (latest.submission.snapshot_id == pin.snapshot_id or not pinned.was_approved) else pinned
    )


def _rows(approval: Round, snapshot: Snapshot | None) -> ApprovedRows:
    options = options_for(approval.submission, latest_checkpoint(approval.submission.table_id))
    return ApprovedRows(
        approval.release(options).drafts, snapshot.open() if snapshot and not snapshot.is_gone else None
    )
