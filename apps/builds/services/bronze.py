"""Hands out an upload's rows, for loading into bronze."""

from collections.abc import Iterator

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.builds.build import Build
from apps.builds.services.editing import edit_build
from apps.core.errors import Conflict
from apps.profiling.models import ProfileRun
from apps.profiling.services import reveal
from seshat_engine.sql.landing import bronze_csv


def bronze_rows(table_id: str, *, stand_ins: bool, actor: User) -> Iterator[bytes]:
    """An upload's rows as CSV. If they include a masked value, the download counts as revealing it."""
    actor.require(Role.ANALYST, Role.GOVERNANCE, to="download a table's rows")
    actor.require_in_person(to="download a table's rows")
    with edit_build(table_id) as build:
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
