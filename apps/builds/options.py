"""The checkpoint's answers and the choice of an incremental build, applied to one approved map."""

from apps.builds.models import Checkpoint, IncrementalChoice, Survey
from apps.mapping.renames import renames_between
from apps.reviews.models import PinnedTable, Submission
from apps.reviews.rounds import Round, Rounds
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.star.layout import gold_names
from seshat_engine.sql.blueprint import BuildOptions, OtherBuild


def latest_checkpoint(table_id: str) -> Checkpoint | None:
    return Checkpoint.objects.filter(table=table_id).select_related("decided_by").last()


def incremental_choice(submission: Submission) -> IncrementalChoice | None:
    """One made under a later approval is left out, since this one's drafts never had it."""
    choices = IncrementalChoice.objects.filter(submission__table=submission.table_id, submission__lte=submission.pk)
    return choices.select_related("chosen_by").last()


def _incremental_column(submission: Submission) -> str:
    if (choice := incremental_choice(submission)) is None:
        return ""
    if choice.submission_id == submission.pk:
        return choice.column
    return renames_between(choice.submission.revision, submission.revision).get(choice.column, choice.column)


def options_for(submission: Submission, checkpoint: Checkpoint | None) -> BuildOptions:
    """The answers, and what follows from the other maps."""
    is_looked_up = PinnedTable.objects.filter(other__table=submission.table_id, submission__approvals__isnull=False)
    others = {"looked_up": other_builds(submission), "is_looked_up": is_looked_up.exists()}
    refresh = {"incremental_by": _incremental_column(submission)}
    return answers_for(submission, checkpoint).model_copy(update=others | refresh)


def other_builds(submission: Submission) -> dict[str, OtherBuild]:
    builds = {}
    for table, approval in reached_approvals(submission).items():
        checkpoint = latest_checkpoint(table)
        is_alongside = checkpoint is not None and checkpoint.options.get("collision") == "alongside"
        builds[table] = OtherBuild(digest=approval.submission.digest, is_alongside=is_alongside)
    return builds


def reached_approvals(submission: Submission) -> dict[str, Round]:
    """The last approval of each table that the map reaches, after those that it looks up by now."""
    found: dict[str, Round] = {}
    seen = {submission.table_id}

    def add_those_of(signed: Submission) -> None:
        for pin in signed.pins.select_related("other__table").defer("other__bundle_text"):
            table = pin.other.table
            if table.pk not in seen and (approval := Rounds(table).last_approved):
                seen.add(table.pk)
                add_those_of(approval.submission)
                found[table.pk] = approval

    add_those_of(submission)
    return found


def answers_for(submission: Submission, checkpoint: Checkpoint | None) -> BuildOptions:
    """The drafts may take the place only of the tables that the person who answered was shown."""
    if checkpoint is None:
        return BuildOptions()
    chosen = BuildOptions.model_validate(checkpoint.options)
    shown = checkpoint.survey
    replaces = {one.label: one.builders for one in shown.found} if shown else {}
    if shown and replaces and _has_moved_since(shown):  # a table that no map built was given up in that warehouse only
        replaces = {label: [one for one in builders if one] for label, builders in replaces.items()}
    # A checkpoint outlives an approval, so shared dimensions that this map no longer has are left out.
    still_there = gold_names(SourceMap.from_plain(submission.bundle.open().map)) if chosen.shared else ()
    shared = [name for name in chosen.shared if name in still_there]
    return chosen.model_copy(update={"shared": shared, "replaces": replaces})


def _has_moved_since(shown: Survey) -> bool:
    latest = Survey.objects.filter(submission__table=shown.submission.table_id).latest("pk")
    return latest.connection_id != shown.connection_id
