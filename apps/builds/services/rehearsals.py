"""Starts a rehearsal of the drafts."""

from apps.accounts.models import Role, User
from apps.builds import sandbox
from apps.builds.services.editing import edit_build
from apps.core.errors import Conflict
from apps.jobs import services as jobs
from apps.jobs.models import Job


def rehearse(table_id: str, *, actor: User) -> Job:
    actor.require(Role.ANALYST, to="rehearse the drafts")
    with edit_build(table_id) as build:
        sandbox.require()
        if objection := build.objection:
            raise Conflict(objection)
        return jobs.enqueue_once("rehearsal", table_id=build.table.pk, actor=actor)
