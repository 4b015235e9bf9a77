"""The checkpoint before a build. Whoever writes holds the table's lock."""

from collections.abc import Collection
from contextlib import nullcontext

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.builds.build import Build
from apps.builds.models import Checkpoint, Survey
from apps.core.errors import Conflict, Invalid
from apps.engine.drafts import BuildOptions
from apps.engine.drafts.checkpoint import collisions, existing_tables
from apps.engine.maps.document import SourceMap, bare_name
from apps.reviews.rounds import Rounds
from apps.sources.models import Connection, Table
from apps.sources.slots import read_slot


def look(build: Build, connection: Connection | None) -> Survey:
    """Reads the warehouse's catalog and the other approved maps, for the caller to save."""
    others, found = _other_approved_maps(build.table), []
    with read_slot(connection) if connection else nullcontext():
        # Building alongside takes names too, and would replace whatever has them.
        for blueprint in build.plain_blueprint, build.blueprint_for(BuildOptions(collision="alongside")):
            found += collisions(blueprint, existing_tables(connection.url, blueprint) if connection else [], others)
    return Survey(submission=build.submission, connection=connection, collisions=[one.to_plain() for one in found])


def answer(build: Build, options: BuildOptions, *, seen: Collection[str], actor: User) -> None:
    actor.require(Role.ANALYST, to="answer the checkpoint")
    actor.require_in_person(to="answer the checkpoint")
    labels = [collision.label for collision in build.collisions]
    if build.survey is None or set(labels) != set(seen):
        raise Conflict("What collides has changed since you opened this page. Read the list again, then answer.")
    # A table that was shared before is no longer reported once it is gone, and must stay possible to keep.
    shareable = {bare_name(one.label) for one in build.collisions if one.can_share}.union(build.options.shared)
    if strangers := set(options.shared) - shareable:
        raise Invalid(f"{min(strangers)} cannot be shared with another map. Replace it, or build alongside.")
    if options.collision != "alongside" and build.plain_blueprint.drops_its_source:
        source = build.plain_blueprint.bronze.label
        raise Invalid(f"{source} is this table's own source, so the drafts cannot take its place. Build alongside.")
    Checkpoint.objects.create(table=build.table, options=options.to_plain(), covers=labels, decided_by=actor)
    audit.record("checkpoint.answered", actor=actor, subject=build.table, collisions=labels, **options.to_plain())


def _other_approved_maps(table: Table) -> dict[str, SourceMap]:
    others = Table.objects.exclude(pk=table.pk).filter(submissions__approvals__isnull=False).distinct()
    approvals = {other.pk: Rounds(other).in_force for other in others}
    return {name: approval.submission.revision.source_map for name, approval in approvals.items() if approval}
