from collections.abc import Callable

from apps.accounts.models import Role, User
from apps.core.errors import Conflict, Invalid
from apps.engine.maps.asks import Subject
from apps.engine.maps.document import SourceMap
from apps.engine.profile.model import Profile
from apps.mapping import services as mapping
from apps.mapping.draft import Draft
from apps.workbench.actions.turn import turn_on

Edit = Callable[[Profile, SourceMap], SourceMap]


def edit_map(
    table_id: str,
    edit: Edit,
    *,
    seen_revision: int,
    summary: str,
    decides: Callable[[Subject], bool],
    reason: str = "",
    actor: User,
) -> Draft:
    """Applies an edit to the revision that its author saw, and records their decision on what `decides` picks."""
    actor.require(Role.ANALYST, to="change a map")
    with turn_on(table_id) as state:
        current = state.draft.revision
        if current.number != seen_revision:
            who = current.author or "A new profile"
            raise Conflict(
                f"{who} changed this map after you opened it ({current.summary}). Look again, then redo yours."
            )
        edited = SourceMap.from_plain(edit(state.profile, state.draft.source_map).to_plain())
        draft = mapping.revise(state.draft, edited, summary=summary, author=actor)
        mapping.decide(draft, filter(decides, draft.subjects), reason=reason, actor=actor)
        return draft


def replace_map(table_id: str, plain: object, *, seen_revision: int, actor: User) -> Draft:
    """Takes a whole map, which decides steps 1 to 6 as it says."""

    def whole(_profile: Profile, _current: SourceMap) -> SourceMap:
        given = SourceMap.from_plain(plain)
        if given.meta.table_id not in ("", table_id):
            raise Invalid(f"This map is for {given.meta.table_id!r}. Set meta.table_id to {table_id}.")
        given.meta.table_id = table_id
        for name in ("reviewed_by", "reviewed_on"):  # only a review can say this
            (given.meta.model_extra or {}).pop(name, None)
        return given

    summary = "Replaced the whole map."
    return edit_map(table_id, whole, seen_revision=seen_revision, summary=summary, decides=lambda _: True, actor=actor)
