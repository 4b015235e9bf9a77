"""Handles the POST of each button on a dashboard."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from apps.accounts.http import Request
from apps.core.errors import Invalid
from apps.dashboards.services import dashboards, overview
from apps.dashboards.services.editing import edit_dashboard
from apps.workflow.state import table_or_404

_MOVES = {"earlier": -1, "later": 1}


@require_POST
def make_overview(request: Request, table_id: str) -> HttpResponse:
    return redirect(overview.make_overview(table_or_404(table_id).pk, actor=request.user))


@require_POST
def change_card(request: Request, table_id: str, dashboard_id: UUID, card_id: UUID) -> HttpResponse:
    request.user.require(*dashboards.EDITING_ROLES, to="change a dashboard")
    wanted = request.POST.get("do", "")
    with edit_dashboard(table_id, dashboard_id) as (_, dashboard):
        if wanted == "remove":
            dashboards.remove_card(dashboard, str(card_id), actor=request.user)
        elif wanted in _MOVES:
            dashboards.move_card(dashboard, str(card_id), _MOVES[wanted], actor=request.user)
        else:
            raise Invalid("A card can be moved or removed. Use its buttons.")
    return redirect("dashboards:draft", table_id, dashboard_id)


@require_POST
def publish(request: Request, table_id: str, dashboard_id: UUID) -> HttpResponse:
    with edit_dashboard(table_id, dashboard_id) as (metrics, dashboard):
        dashboards.publish(metrics, dashboard, seen=request.POST.get("seen", ""), actor=request.user)
    return redirect(dashboard)


@require_POST
def unpublish(request: Request, table_id: str, dashboard_id: UUID) -> HttpResponse:
    with edit_dashboard(table_id, dashboard_id) as (_, dashboard):
        dashboards.unpublish(dashboard, actor=request.user)
    messages.info(request, "It is a draft again. The next export with Metabase's files takes it out of them.")
    return redirect(dashboard)


@require_POST
def discard(request: Request, table_id: str, dashboard_id: UUID) -> HttpResponse:
    with edit_dashboard(table_id, dashboard_id) as (_, dashboard):
        dashboards.discard_changes(dashboard, actor=request.user)
    return redirect(dashboard)


@require_POST
def delete(request: Request, table_id: str, dashboard_id: UUID) -> HttpResponse:
    with edit_dashboard(table_id, dashboard_id) as (_, dashboard):
        dashboards.delete(dashboard, actor=request.user)
    return redirect("dashboards:list", table_id)
