"""What people do with an approved map. Without an approval in force, each of these refuses."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from decimal import Decimal

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.builds import cases, checkpoints, reconciling, sandbox
from apps.builds.build import Build
from apps.core.errors import Conflict
from apps.engine.drafts import BuildOptions, TransformTest
from apps.engine.drafts.landing import bronze_csv
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.profiling.models import ProfileRun
from apps.profiling.services import reveal
from apps.sources.models import Connection
from apps.workbench.actions.turn import turn_on
from apps.workbench.builds import build_of


@contextmanager
def building(table_id: str) -> Iterator[Build]:
    with turn_on(table_id) as state:
        yield build_of(state)


def look_for_collisions(table_id: str, connection: Connection | None = None, *, actor: User) -> Job:
    """Only an upload needs `connection`. Without one, it is compared with the other maps alone."""
    actor.require(Role.ANALYST, to="look for collisions")
    with building(table_id) as build:
        where = build.snapshot.connection or connection
        if where:
            where.require_open_to(actor)
        return jobs.enqueue_once(
            "checkpoint", table_id=build.table.pk, actor=actor, connection=where.pk if where else None
        )


def answer_checkpoint(table_id: str, options: BuildOptions, *, seen: Collection[str], actor: User) -> None:
    with building(table_id) as build:
        checkpoints.answer(build, options, seen=seen, actor=actor)
        if build.cases:
            _try_tests(build, actor)


def rehearse(table_id: str, *, actor: User) -> Job:
    actor.require(Role.ANALYST, to="rehearse the drafts")
    with building(table_id) as build:
        sandbox.require()
        if objection := build.objection:
            raise Conflict(objection)
        return jobs.enqueue_once("rehearsal", table_id=build.table.pk, actor=actor)


def propose_tests(table_id: str, *, actor: User) -> Job:
    actor.require(Role.ANALYST, to="have tests proposed")
    with building(table_id) as build:
        return jobs.enqueue_once("test_proposals", table_id=build.table.pk, actor=actor)


def run_tests(table_id: str, *, actor: User) -> Job:
    actor.require(Role.ANALYST, to="run the tests")
    with building(table_id) as build:
        sandbox.require()
        return jobs.enqueue_once("test_run", table_id=build.table.pk, actor=actor)


def add_test(table_id: str, test: TransformTest, *, row: int | None = None, actor: User) -> int:
    """Returns its number. `row` is the row of the approved snapshot that it was made from."""
    with building(table_id) as build:
        number = cases.add(build, test, row=row, actor=actor).number
        _try_tests(build, actor)
    return number


def confirm_tests(table_id: str, fingerprints: Collection[str], *, actor: User) -> None:
    with building(table_id) as build:
        cases.confirm(build, fingerprints, actor=actor)
        _try_tests(build, actor)


def change_test(table_id: str, number: int, test: TransformTest, *, seen_version: int, actor: User) -> None:
    with building(table_id) as build:
        cases.change(build, number, test, seen_version=seen_version, actor=actor)
        _try_tests(build, actor)


def remove_test(table_id: str, number: int, *, reason: str, seen_version: int, actor: User) -> None:
    with building(table_id) as build:
        cases.remove(build, number, reason=reason, seen_version=seen_version, actor=actor)


def reconcile(
    table_id: str, connection: Connection | None = None, tolerance: Decimal = Decimal(0), *, actor: User
) -> Job:
    with building(table_id) as build:
        terms = reconciling.fix_terms(build, connection, tolerance, actor=actor)
        return jobs.enqueue_once("reconciliation", table_id=build.table.pk, actor=actor, terms=terms.pk)


def explain_gap(table_id: str, text: str, *, seen_finding: int, actor: User) -> None:
    with building(table_id) as build:
        reconciling.explain(build, text, seen_finding=seen_finding, actor=actor)


def accept_gap(table_id: str, note: str, *, seen_explanation: int, actor: User) -> None:
    with building(table_id) as build:
        reconciling.accept(build, note, seen_explanation=seen_explanation, actor=actor)


def bronze_rows(table_id: str, *, stand_ins: bool, actor: User) -> Iterator[bytes]:
    """An upload as it was read here. If it would show a masked value, taking it counts as revealing that."""
    actor.require(Role.ANALYST, Role.GOVERNANCE, to="download a table's rows")
    actor.require_in_person(to="download a table's rows")
    with building(table_id) as build:
        blueprint, snapshot = build.drafts.blueprint, build.snapshot
        if not blueprint.is_upload:
            raise Conflict("This table's rows are in the warehouse already, so there is nothing to load.")
        if shown := revealed_by_rows(build, stand_ins=stand_ins):
            run = ProfileRun.objects.filter(snapshot=snapshot).latest("pk")
            reveal(run, shown, shown="every row, to load into bronze", actor=actor)
        audit.record("bronze.downloaded", actor=actor, subject=build.table, snapshot=snapshot.fingerprint)
    return bronze_csv(blueprint, snapshot.open(), stand_ins=stand_ins)


def revealed_by_rows(build: Build, *, stand_ins: bool) -> list[str]:
    replaced = build.blueprint.stand_in_names if stand_ins else ()
    return [name for name in build.blueprint.source_names if name in build.masked and name not in replaced]


def _try_tests(build: Build, actor: User) -> None:
    if sandbox.exists():
        jobs.enqueue_once("test_run", table_id=build.table.pk, actor=actor)
