"""Hands out an upload's rows, for loading into bronze."""

from collections.abc import Iterator

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.builds.build import Build
from apps.builds.services.editing import edit_build
from apps.core.errors import Conflict
from apps.profiling.models import ProfileRun
from apps.profiling.services import reveal
from seshat_engine.plurals import counted
from seshat_engine.sql.landing import bronze_csv
from seshat_engine.sql.newer_rows import adding_script

APPROVED, NEWEST = "approved", "newest"


def row_choices(build: Build) -> dict[str, str]:
    """The rows that can be downloaded, the likeliest first."""
    newest, approved = build.newest, {APPROVED: f"All {counted(build.blueprint.outcome.source_rows)}, as approved"}
    if newest is None or newest.why_not_landed(build.blueprint):
        return approved
    added = {one.key: f"Only {one}: {counted(one.rows)} to add to {one.start:,}" for one in newest.additions}
    if not newest.is_newer:
        return approved | added
    whole = {NEWEST: f"All {counted(newest.rows)} that the table holds today"}
    return (added | whole if build.last_reconciliation else whole | added) | approved


def bronze_download(table_id: str, which: str, *, stand_ins: bool, actor: User) -> tuple[str, Iterator[bytes]]:
    """A file's name and content, for one of `row_choices`. If it has a masked value, it counts as revealing that."""
    actor.require(Role.ANALYST, Role.GOVERNANCE, to="download a table's rows")
    actor.require_in_person(to="download a table's rows")
    with edit_build(table_id) as build:
        blueprint, newest = build.drafts.blueprint, None if which == APPROVED else build.newest
        if not blueprint.is_upload:
            raise Conflict("This table's rows are in the warehouse already, so there is nothing to load.")
        if which not in row_choices(build):
            raise Conflict("The table's rows have changed since you opened this page. Reload it, and choose again.")
        snapshot = newest.snapshot if newest else build.snapshot
        added = next((one for one in newest.additions if one.key == which), None) if newest else None
        if shown := revealed_by_rows(build, stand_ins=stand_ins):
            run = ProfileRun.objects.filter(snapshot=snapshot).latest("pk")
            reveal(run, shown, shown=f"every row{f' of {added}' if added else ''}, to load into bronze", actor=actor)
        details = {"snapshot": snapshot.fingerprint} | ({"deliveries": added.key} if added else {})
        audit.record("bronze.downloaded", actor=actor, subject=build.table, **details)
    if added:
        script = adding_script(blueprint, snapshot.open(), added.start, stand_ins=stand_ins)
        return f"{table_id}-{str(added).replace(' ', '-')}.psql", script
    return f"{table_id}.csv", bronze_csv(blueprint, snapshot.open(), stand_ins=stand_ins, may_be_newer=bool(newest))


def revealed_by_rows(build: Build, *, stand_ins: bool) -> list[str]:
    replaced = build.blueprint.stand_in_names if stand_ins else ()
    return [name for name in build.blueprint.source_names if name in build.masked and name not in replaced]
