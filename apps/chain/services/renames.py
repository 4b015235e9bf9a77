"""A person's word that a column of the source goes on under another name. The next profile carries the rest."""

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.chain.services import tables
from apps.chain.services.column_moves import ColumnMoves
from apps.core.errors import Conflict, Invalid
from apps.jobs.models import Job, State
from apps.mapping import services as mapping
from apps.questions.models import Answer
from apps.questions.services import rename_questions
from apps.sources import columns
from apps.sources.holdings import Holdings
from apps.sources.models import ColumnRename, Table, Upload
from apps.sources.readings import reading_of
from apps.workflow.editing import edit_table
from apps.workflow.registry import all_hooks
from apps.workflow.state import TableState
from seshat_engine.errors import InputError
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.defaults import reword_deviations
from seshat_engine.maps.renaming import Names, rename_faults, renamed_map

_RULED_ON_OTHER_DATA = "Governance last ruled on it while it was taken for another column."


def declare(table_id: str, pairs: Names, *, actor: User) -> Job | None:
    """`pairs` gives the new name for each old one. Returns the job that carries them, or None if one has already."""
    require_declarer(actor)
    if not pairs:
        raise Invalid("Choose the new name of at least one column.")
    with edit_table(table_id) as state:
        table, stored = state.table, list(state.table.renames.all())
        repeated = [one for one in stored if pairs.get(one.old) == one.new and not _followers(one, stored)]
        new_pairs = {old: new for old, new in pairs.items() if old not in {one.old for one in repeated}}
        if not new_pairs:
            is_done = all(one.is_carried for one in repeated)
            return None if is_done else _running_profile(state) or tables.queue_profile(table_id, actor=actor)
        if other := next((one for one in stored if not one.is_carried and one.declared_by_id != actor.pk), None):
            raise Conflict(
                f"A rename by {other.declared_by} waits for a profile. Profile the table, or undo it, first."
            )
        _check(state, new_pairs)
        for old, new in new_pairs.items():
            rename = table.renames.create(old=old, new=new, declared_by=actor)
            columns.share_flag(table, old, new)
            record_event("declared", rename, actor)
        return _waiting_profile(state) or tables.queue_profile(table_id, actor=actor)


def undo(table_id: str, rename_id: int, *, actor: User) -> Job | None:
    """The two are different columns again. Returns the job that folds the table's files anew, if it has files."""
    require_declarer(actor)
    with edit_table(table_id) as state:
        stored = list(state.table.renames.all())
        if (rename := next((one for one in stored if one.pk == rename_id), None)) is None:
            raise Conflict("That rename has been undone already.")
        if objection := objection_to_undoing(rename, stored, state):
            raise Conflict(objection)
        if rename.is_carried and rename.new in state.draft.source_map.source_names:
            _carry_back(state, rename, actor)
        record_event("undone", rename, actor)
        rename.delete()
        return tables.queue_profile(table_id, actor=actor) if Holdings(state.table).held else None


def objection_to_undoing(rename: ColumnRename, stored: list[ColumnRename], state: TableState) -> str:
    if _followers(rename, stored):
        return f"{quoted(rename.new)} was renamed again. Undo that first."
    in_effect = Holdings(state.table).in_effect
    if period := next((one for one in in_effect if one.period and one.period["column"] == rename.new), None):
        return f"Delivery {period.number} replaced a period by {quoted(rename.new)}. Take that back first."
    if not (rename.is_carried and state.is_profiled):
        return ""
    if rename.old in state.draft.source_map.source_names:
        return f"The map has another column named {quoted(rename.old)} by now, so the name cannot go back."
    if rename.old in columns.destroyed_names(state.table):
        return "Its old name was destroyed."
    return next(rename_faults(state.draft.source_map, {rename.new: rename.old}), "")


def drop_unfounded(holdings: Holdings) -> None:
    """Forgets the renames that wait for files which the table does not hold after all. The caller holds its lock."""
    table = holdings.table
    waiting = list(table.renames.filter(is_carried=False).reverse()) if holdings.held else []
    names = {name for upload in holdings.uploads for name in _header_of(upload)} if waiting else set()
    if waiting and (run := table.profile_runs.last()):
        names.update(run.counts.by_name)
    for rename in waiting:
        if rename.new in names:
            names.add(rename.old)
        else:
            drop(rename)


def drop(rename: ColumnRename) -> None:
    record_event("dropped", rename, None)
    rename.delete()


def follow_names(table: Table, names: Names) -> None:
    """Renames the columns in all that is kept under a source name and may change."""
    rename_questions(table, names)
    for hooks in all_hooks():
        hooks.after_rename(table, names)


def record_event(what: str, rename: ColumnRename, actor: User | None) -> None:
    # By number, as the log can never forget a name that turns out to be a row's value.
    audit.record(f"rename.{what}", actor=actor, subject=rename.table, rename=rename.pk)


def require_declarer(actor: User) -> None:
    actor.require(Role.ANALYST, to="say that a column was renamed")
    actor.require_in_person(to="say that a column was renamed")


def _followers(rename: ColumnRename, stored: list[ColumnRename]) -> list[ColumnRename]:
    return [one for one in stored if one.pk > rename.pk and one.old == rename.new]


def _header_of(upload: Upload) -> list[str]:
    try:
        return reading_of(upload).header
    except InputError:  # the job says so, and leaves its delivery out
        return []


def _running_profile(state: TableState) -> Job | None:
    return next((job for job in state.unfinished_jobs if job.kind == "profile"), None)


def _waiting_profile(state: TableState) -> Job | None:
    """That of a delivery which nothing has begun to read, as when both are confirmed at once."""
    jobs = [job for job in state.unfinished_jobs if job.kind == "profile"]
    is_untouched = jobs and all(job.state == State.QUEUED for job in jobs)
    return jobs[0] if is_untouched and ColumnMoves(state).has_unprofiled_files else None


def _check(state: TableState, pairs: Names) -> None:
    moves = ColumnMoves(state)
    if len(set(pairs.values())) < len(pairs):
        raise Invalid("Two columns cannot have the same new name. Choose again.")
    for old, new in pairs.items():
        if old not in moves.options:
            raise Invalid(f"No column named {quoted(old)} has left as another arrived. Choose one that has.")
        if new not in moves.options[old]:
            raise Invalid(f"{quoted(new)} did not arrive when {quoted(old)} left. Choose a column that did.")
    if state.is_profiled:
        source_map = renamed_map(state.draft.source_map, moves.waiting)
        if fault := next(rename_faults(source_map, pairs), ""):
            raise Conflict(fault)


def _carry_back(state: TableState, rename: ColumnRename, actor: User) -> None:
    """What was decided and answered under the old name was never changed, so it applies again by itself."""
    table, draft, names = state.table, state.draft, {rename.new: rename.old}
    columns.share_flag(table, rename.new, rename.old)
    if _was_ruled_on_since(table, rename):
        columns.record_holds(table, {rename.old: _RULED_ON_OTHER_DATA})
    restored = renamed_map(draft.source_map, names)
    reword_deviations(draft.counts, draft.source_map, restored, names)
    mapping.rename_sources(draft, restored, names, summary="Undid the rename of a source column.", author=actor)
    follow_names(table, names)
    if not Holdings(table).held:  # or else the profile that tells the two apart adds the other
        mapping.follow_profile(draft.run)


def _was_ruled_on_since(table: Table, rename: ColumnRename) -> bool:
    rulings = Answer.objects.filter(question__table=table, question__key=f"pii:{rename.new}")
    return rulings.filter(created_at__gt=rename.created_at).exists()
