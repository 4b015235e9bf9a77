"""Adds, changes and runs a table's transform tests."""

from collections.abc import Collection

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.builds import fixtures, sandbox
from apps.builds.build import Build
from apps.builds.fixtures import RealValues
from apps.builds.models import CaseVersion
from apps.builds.receipts import SavedTest
from apps.builds.services.editing import edit_build
from apps.core.errors import Conflict, Invalid
from apps.core.validation import is_storable, save_valid
from apps.jobs import services as jobs
from apps.jobs.models import Job
from seshat_engine.dryrun.unpivoted import mapped_rows
from seshat_engine.sql.rehearsal.proposals import make_test_from_row
from seshat_engine.sql.transform_tests import TransformTest, filled_cells

Origin = CaseVersion.Origin


def from_row(build: Build, row: int) -> TransformTest:
    """A test made from a snapshot row (from 1), with stand-ins for masked values, expecting today's output."""
    snapshot = mapped_rows(build.snapshot.open(), build.blueprint.source_map.unpivot)
    if not 1 <= row <= snapshot.row_count:
        raise Invalid(f"The approved snapshot has rows 1 to {snapshot.row_count:,}. Choose one of those.")
    return make_test_from_row(build.blueprint, snapshot, row - 1, masked=build.masked)


def add_test(table_id: str, test: TransformTest, *, row: int | None = None, actor: User) -> int:
    """Returns the new test's number. `row` is the row of the approved snapshot that it was made from, if any."""
    with edit_build(table_id) as build:
        _require_author(actor)
        start = from_row(build, row) if row else None
        _check(build, test, start)
        if start and _has_same_rows(test, start):
            raise Invalid("This is what the row gives today. Change the expected row to what it should give.")
        taken = RealValues.of(start, build.blueprint, build.masked) if start else RealValues()
        version = _store(build, _next_number(build), test, taken, Origin.ROW if start else Origin.WRITTEN, actor)
        queue_tests(build, actor)
        return version.number


def confirm_tests(table_id: str, fingerprints: Collection[str], *, actor: User) -> None:
    with edit_build(table_id) as build:
        _require_author(actor)
        if not fingerprints:
            raise Invalid("Tick the proposed tests that you have read and agree with.")
        chosen = [test for test in build.proposals or () if test.fingerprint in fingerprints]
        if {test.fingerprint for test in chosen} != set(fingerprints):
            raise Conflict("The proposals have changed since you opened this page. Read them again.")
        for number, test in enumerate(chosen, _next_number(build)):
            _store(build, number, test, RealValues(), Origin.PROPOSED, actor)
        queue_tests(build, actor)


def change_test(table_id: str, number: int, test: TransformTest, *, seen_version: int, actor: User) -> None:
    with edit_build(table_id) as build:
        _require_author(actor)
        saved = _unchanged_test(build, number, seen_version)
        _check(build, test, saved.test, saved)
        if test.name != saved.test.name or not _has_same_rows(test, saved.test) or saved.was_concealed:
            _store(build, number, test, saved.taken, Origin.CHANGED, actor, state_before=saved.state)
        queue_tests(build, actor)


def remove_test(table_id: str, number: int, *, reason: str, seen_version: int, actor: User) -> None:
    with edit_build(table_id) as build:
        _require_author(actor)
        saved = _unchanged_test(build, number, seen_version)
        if not reason.strip():
            raise Invalid("Say why the test goes. The reason stays on record.")
        notes = {"state_before": saved.state, "reason": reason.strip()}
        _store(build, number, saved.test, saved.taken, Origin.REMOVED, actor, **notes)


def _require_author(actor: User) -> None:
    actor.require(Role.ANALYST, to="change the transform tests")
    actor.require_in_person(to="change the transform tests")


def _unchanged_test(build: Build, number: int, seen_version: int) -> SavedTest:
    saved = build.test_numbered(number)
    if saved is None or saved.version.pk != seen_version:
        raise Conflict(f"Someone changed or removed T{number} after you opened it. Open it again to see how it is now.")
    return saved


def _check(build: Build, test: TransformTest, start: TransformTest | None, itself: SavedTest | None = None) -> None:
    rows = [row for grid in test.grids for row in grid]
    texts = [test.name, *(text or "" for row in rows for cell in row.items() for text in cell)]
    if not all(map(is_storable, texts)):
        raise Invalid("The test holds a character that is not text. Type it again.")
    if not test.given or max(map(len, test.grids)) > fixtures.MAX_ROWS:
        raise Invalid(f"A test has from 1 to {fixtures.MAX_ROWS} rows going in, and no more than that coming out.")
    if test.expected and not any(test.expected):
        raise Invalid("Tick a column to compare. To expect that every row is dropped, remove the expected rows.")
    if namesake := next((saved for saved in build.tests if saved.test.name == test.name and saved is not itself), None):
        raise Invalid(f"{namesake} has this name already. Give the test another.")
    if columns := fixtures.columns_with_real_values(test, build.blueprint, build.masked, start):
        raise Invalid(
            f"A test never holds a real value of {', '.join(columns)}, which may be personal. "
            f"Leave the cell blank, or type a text with “{fixtures.MADE_UP}” in it, such as {fixtures.MADE_UP}-1."
        )


def _has_same_rows(test: TransformTest, other: TransformTest) -> bool:
    """Ignores empty input cells, since the form leaves them out."""

    def going_in(one: TransformTest) -> object:
        grids = {"": one.given} | one.looked_up
        return {table: [filled_cells(row) for row in rows] for table, rows in grids.items()}

    return going_in(test) == going_in(other) and test.expected == other.expected


def _next_number(build: Build) -> int:
    return 1 + max((version.number for version in build.latest_versions), default=0)


def _store(
    build: Build, number: int, test: TransformTest, taken: RealValues, origin: Origin, actor: User, **notes: str
) -> CaseVersion:
    version = CaseVersion(table=build.table, number=number, origin=origin, author=actor, **notes)
    version.seal(test.to_plain() | {"taken": taken.to_plain()}, build.snapshot, build.masked)
    save_valid(version)
    action = {Origin.CHANGED: "test.changed", Origin.REMOVED: "test.removed"}.get(origin, "test.added")
    was = version.state_before or None
    audit.record(action, actor=actor, subject=build.table, test=str(version), fingerprint=test.fingerprint, was=was)
    return version


def propose_tests(table_id: str, *, actor: User) -> Job:
    actor.require(Role.ANALYST, to="have tests proposed")
    with edit_build(table_id) as build:
        return jobs.enqueue_once("test_proposals", table_id=build.table.pk, actor=actor)


def run_tests(table_id: str, *, actor: User) -> Job:
    actor.require(Role.ANALYST, to="run the tests")
    with edit_build(table_id) as build:
        sandbox.require()
        return jobs.enqueue_once("test_run", table_id=build.table.pk, actor=actor)


def queue_tests(build: Build, actor: User) -> None:
    if sandbox.exists():
        jobs.enqueue_once("test_run", table_id=build.table.pk, actor=actor)
