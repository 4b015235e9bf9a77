"""Making, changing and publishing dashboards. The caller holds the table's lock."""

from django.utils import timezone

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core.errors import Conflict, Invalid
from apps.core.validation import is_storable
from apps.dashboards.layout import LONGEST_DESCRIPTION, LONGEST_NAME, MOST_CARDS, Card, Layout
from apps.dashboards.models import Dashboard
from apps.metrics.table_metrics import TableMetrics
from seshat_engine.errors import InputError
from seshat_engine.metrics.periods import Period
from seshat_engine.metrics.results import Query

EDITING_ROLES = (Role.ANALYST, Role.DATA_OWNER)
_MOST = 50


def create(metrics: TableMetrics, layout: Layout, *, actor: User) -> Dashboard:
    actor.require(*EDITING_ROLES, to="make a dashboard")
    if metrics.table.dashboards.count() >= _MOST:
        raise Conflict(f"A table has at most {_MOST} dashboards. Delete one first.")
    for card in layout.cards:
        _require_valid(metrics, card)
    dashboard = Dashboard(table=metrics.table, created_by=actor)
    _require_valid_details(dashboard, layout)
    _save(dashboard, layout, "created", actor)
    return dashboard


def change_details(dashboard: Dashboard, *, name: str, description: str, period: Period, actor: User) -> None:
    actor.require(*EDITING_ROLES, to="change a dashboard")
    layout = dashboard.draft.model_copy(update={"name": name.strip(), "description": description, "period": period})
    _require_valid_details(dashboard, layout)
    _save(dashboard, layout, "changed", actor)


def add_card(metrics: TableMetrics, dashboard: Dashboard, card: Card, *, actor: User) -> None:
    actor.require(*EDITING_ROLES, to="change a dashboard")
    draft = dashboard.draft
    _require_valid(metrics, card)
    if any(map(card.repeats, draft.cards)):
        raise Conflict("The dashboard has this card already.")
    if len(draft.cards) >= MOST_CARDS:
        raise Conflict(f"A dashboard has at most {MOST_CARDS} cards. Remove one, or start another dashboard.")
    _save(dashboard, draft.with_cards([*draft.cards, card]), "changed", actor)


def move_card(dashboard: Dashboard, card_id: str, places: int, *, actor: User) -> None:
    """Moves a card among the cards of its kind."""
    actor.require(*EDITING_ROLES, to="change a dashboard")
    cards, place = list(dashboard.draft.cards), _place_of(dashboard, card_id)
    cards.insert(max(place + places, 0), cards.pop(place))
    _save(dashboard, dashboard.draft.with_cards(cards), "changed", actor)


def remove_card(dashboard: Dashboard, card_id: str, *, actor: User) -> None:
    actor.require(*EDITING_ROLES, to="change a dashboard")
    cards = list(dashboard.draft.cards)
    del cards[_place_of(dashboard, card_id)]
    _save(dashboard, dashboard.draft.with_cards(cards), "changed", actor)


def publish(metrics: TableMetrics, dashboard: Dashboard, *, seen: str, actor: User) -> None:
    """`seen` is the fingerprint of the draft that was on the screen."""
    actor.require(*EDITING_ROLES, to="publish a dashboard")
    draft = dashboard.draft
    if seen != draft.fingerprint:
        raise Conflict("Someone changed the draft after you opened it. Look at it again, then publish.")
    if not draft.cards:
        raise Conflict("There is nothing to publish yet. Add a card.")
    try:
        for card in draft.cards:
            _require_valid(metrics, card)
    except (Invalid, InputError):
        raise Conflict("A card can no longer be shown, and says why. Remove it, then publish.") from None
    dashboard.published_json, dashboard.published_by, dashboard.published_at = draft.to_plain(), actor, timezone.now()
    _save(dashboard, draft, "published", actor)


def unpublish(dashboard: Dashboard, *, actor: User) -> None:
    actor.require(*EDITING_ROLES, to="unpublish a dashboard")
    if dashboard.published:
        dashboard.published_json = dashboard.published_by = dashboard.published_at = None
        _save(dashboard, dashboard.draft, "unpublished", actor)


def discard_changes(dashboard: Dashboard, *, actor: User) -> None:
    actor.require(*EDITING_ROLES, to="change a dashboard")
    if dashboard.published is None:
        raise Conflict("It is not published, so there is nothing to go back to.")
    _save(dashboard, dashboard.published, "changes_discarded", actor)


def delete(dashboard: Dashboard, *, actor: User) -> None:
    actor.require(*EDITING_ROLES, to="delete a dashboard")
    if dashboard.published:
        raise Conflict("People may rely on a published dashboard. Unpublish it first.")
    _record(dashboard, "deleted", actor)
    dashboard.delete()


def _require_valid(metrics: TableMetrics, card: Card) -> None:
    formula = metrics.catalog.formula(card.metric)
    if not formula.time_column:
        metric = metrics.catalog.current[card.metric]
        raise Invalid(f"{metric} has no time column, so the date filter could not reach it. Give it one first.")
    if (card.kind == "breakdown") != bool(card.by):
        raise Invalid("Only a breakdown has a column." if card.by else "Choose the column to break it down by.")
    Query(formula=formula, breakdown=card.by or None).require_valid(metrics.data.fields)


def _require_valid_details(dashboard: Dashboard, layout: Layout) -> None:
    if not 0 < len(layout.name) <= LONGEST_NAME or len(layout.description) > LONGEST_DESCRIPTION:
        raise Invalid(f"Give a name of up to {LONGEST_NAME} characters, and up to {LONGEST_DESCRIPTION} about it.")
    if not is_storable(layout.name + layout.description):
        raise Invalid("The name or the description holds a character that is not text. Type it again.")
    others = dashboard.table.dashboards.exclude(pk=dashboard.pk)
    if any(layout.name.casefold() in (one.draft.name.casefold(), one.shown.name.casefold()) for one in others):
        raise Conflict(f"{dashboard.table} already has a dashboard named “{layout}”. Choose another name.")


def _place_of(dashboard: Dashboard, card_id: str) -> int:
    ids = [card.id for card in dashboard.draft.cards]
    if card_id not in ids:
        raise Conflict("That card has been removed already.")
    return ids.index(card_id)


def _save(dashboard: Dashboard, draft: Layout, action: str, actor: User) -> None:
    dashboard.draft_json = draft.to_plain()
    dashboard.save()
    _record(dashboard, action, actor)


def _record(dashboard: Dashboard, action: str, actor: User) -> None:
    named = {"id": str(dashboard.pk), "name": dashboard.draft.name}
    audit.record(f"dashboard.{action}", actor=actor, subject=dashboard.table, **named)
