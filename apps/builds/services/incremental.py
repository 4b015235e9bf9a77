"""The choice of an incremental build, and of the column that it goes by."""

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.builds.models import IncrementalChoice
from apps.builds.services.editing import edit_build
from apps.builds.services.transform_tests import queue_tests
from apps.core.errors import Conflict, Invalid
from seshat_engine.plurals import join_names
from seshat_engine.sql.incremental.choice import candidates, why_not


def choose_column(table_id: str, column: str, *, actor: User) -> None:
    """With no column, only the full build is drafted."""
    actor.require(Role.ANALYST, to="choose an incremental build")
    with edit_build(table_id) as build:
        facts = {one.column: one.fact for one in candidates(build.blueprint)}
        if column and (reasons := why_not(build.blueprint)):
            raise Conflict(" ".join(["This map allows no incremental build.", *reasons]))
        if column and column not in facts:
            raise Invalid(f"An incremental build cannot go by that column. Choose among {join_names(facts)}.")
        if column == build.options.incremental_by:
            return
        IncrementalChoice.objects.create(submission=build.submission, column=column, chosen_by=actor)
        details = {"column": column or None, "fact": facts.get(column), "digest": build.submission.digest}
        audit.record("incremental.chosen", actor=actor, subject=build.table, **details)
        if build.tests:
            queue_tests(build, actor)
