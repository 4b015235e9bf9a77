import json

from django.http import HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from apps.accounts.http import Request
from apps.changes.views.gap_links import gaps_of
from apps.changes.views.lineage_diagram import draw
from apps.changes.views.page import DeskPage
from apps.core.downloads import attachment
from seshat_engine.changes.openlineage import to_openlineage

_PART = 7


@require_safe
def index(request: Request, table_id: str) -> HttpResponse:
    page = DeskPage(request, table_id)
    facts = page.desk.facts
    lineage, gaps = facts.lineage, [gap for gap in gaps_of(page.packet, request.user) if gap.finding.part == _PART]
    chosen = lineage.by_id.get(request.GET.get("field", ""))
    shown = [*lineage.upstream([chosen.id]), chosen, *lineage.downstream([chosen.id])] if chosen else lineage.nodes
    ids = {node.id for node in shown}
    edges = [edge for edge in lineage.edges if edge.upstream in ids and edge.downstream in ids]
    return page.show(
        "lineage",
        diagram=draw(shown, edges, flagged={gap.finding.subject for gap in gaps}, classes=facts.classes),
        chosen=chosen,
        data_class=facts.classes.get(chosen.id) if chosen else "",
        edges=edges if chosen else [],
        gaps=gaps,
    )


@require_safe
def download(request: Request, table_id: str) -> HttpResponse:
    events = to_openlineage(DeskPage(request, table_id).desk.facts.lineage, table_id, timezone.now())
    return attachment(json.dumps(events, indent=1), f"{table_id}.openlineage.json", "application/json")
