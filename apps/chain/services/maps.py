from collections.abc import Callable

from apps.accounts.models import Role, User
from apps.chain.services import holds
from apps.core.errors import Conflict, Invalid
from apps.mapping import services as mapping
from apps.mapping.draft import Draft
from apps.mapping.models import Revision
from apps.sources.models import Table
from apps.workflow.access import require_lookups_open
from apps.workflow.editing import edit_table
from apps.workflow.state import TableState
from seshat_engine.maps.decision_methods import DecisionMethod
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.steps.step import DecisionSubject
from seshat_engine.profile.model import Profile

Edit = Callable[[Profile, SourceMap], SourceMap]


class ReopensReview(Conflict):
    """The change would withdraw a submission or outdate an approval, and its author has not been told."""


def edit_map(
    table_id: str,
    edit: Edit,
    *,
    seen_revision: int,
    summary: str,
    decides: Callable[[DecisionSubject], bool],
    method: DecisionMethod = DecisionMethod.BULK,
    reason: str = "",
    origin: str = "",
    follows_own_edits: bool = False,
    warns_of_review: bool = False,
    actor: User,
) -> Draft:
    """Applies an edit to the revision that its author saw, and records their decision on what `decides` picks.

    A page sends small edits faster than it is redrawn, so they may land on top of their author's own.
    """
    actor.require(Role.ANALYST, to="change a map")
    with edit_table(table_id) as state:
        require_current_revision(state.draft, seen_revision, besides=actor if follows_own_edits else None)
        warning = review_warning(state)
        edited = SourceMap.from_plain(edit(state.profile, state.draft.source_map).to_plain())
        require_lookups_open(actor, edited)
        edited = holds.follow_marks(state, edited, actor=actor)
        draft = mapping.revise(state.draft, edited, summary=summary, author=actor, origin=origin)
        has_decided = mapping.decide(
            draft,
            filter(decides, draft.subjects),
            method=method,
            reason=reason,
            actor=actor,
            replaces_bulk=method == DecisionMethod.CHOSEN and not warning,
        )
        if warns_of_review and warning and (has_decided or draft is not state.draft):
            raise ReopensReview(warning)  # which rolls the change back
        return draft


def review_warning(state: TableState) -> str:
    """What a change to the map would do to its review, if anything."""
    if state.rounds.pending:
        return "This map is in review. Changing it withdraws the submission."
    if not state.is_cleared:
        return ""
    others = " So do the tables that look it up, if its rows or what they take change."
    is_looked_up = Table.objects.filter(looks_up__contains=[state.table.pk]).exists()
    return f"This map is approved. Once changed, it needs a new review.{others if is_looked_up else ''}"


def replace_map(table_id: str, plain: object, *, seen_revision: int, actor: User) -> Draft:
    """Replaces the whole map, and records steps 1 to 6 as decided."""

    def whole(_profile: Profile, _current: SourceMap) -> SourceMap:
        given = SourceMap.from_plain(plain)
        if given.meta.table_id not in ("", table_id):
            raise Invalid(f"This map is for {given.meta.table_id!r}. Set meta.table_id to {table_id}.")
        given.meta.table_id = table_id
        for name in ("reviewed_by", "reviewed_on"):  # only a review can say this
            (given.meta.model_extra or {}).pop(name, None)
        return given

    summary = "Replaced the whole map."
    return edit_map(
        table_id,
        whole,
        seen_revision=seen_revision,
        summary=summary,
        decides=lambda _: True,
        method=DecisionMethod.API,
        actor=actor,
    )


def queue_dry_run(table_id: str, *, actor: User) -> None:
    """Queues a dry run if the current map lacks one. Leaving `edit_table` does that, so the block is empty."""
    actor.require(*Role.values, to="start a dry run")
    with edit_table(table_id, even_if_archived=True):
        pass


def require_current_revision(draft: Draft, seen_revision: int, *, besides: User | None) -> None:
    if draft.revision.number == seen_revision:
        return
    unseen: Revision | None = draft.revision
    if besides and seen_revision < draft.revision.number:
        unseen = draft.table.revisions.filter(number__gt=seen_revision).exclude(author=besides).defer("document").last()
    if unseen:
        who, what = unseen.author or "A new profile", unseen.summary.rstrip(".")
        raise Conflict(
            f"{who} changed this map after you opened it ({what}). Look at it before you make your change again."
        )
