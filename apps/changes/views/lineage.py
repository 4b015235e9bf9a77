import json

from django.http import HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from apps.accounts.http import Request
from apps.accounts.models import User
from apps.changes.views.gap_links import gaps_of
from apps.changes.views.lineage_diagram import draw
from apps.changes.views.page import DeskPage
from apps.core.column_window import ColumnWindow
from apps.core.downloads import attachment
from apps.sources.models import Connection
from seshat_engine.changes.lineage import Lineage, Node
from seshat_engine.changes.openlineage import DatasetNames, to_openlineage
from seshat_engine.changes.reach import reach_of
from seshat_engine.readers.connection_url import location_of

_PART = 7


@require_safe
def index(request: Request, table_id: str) -> HttpResponse:
    page = DeskPage(request, table_id)
    facts = page.desk.facts
    lineage, gaps = facts.lineage, [gap for gap in gaps_of(page.packet, request.user) if gap.finding.part == _PART]
    chosen = lineage.by_id.get(request.GET.get("field", ""))
    sources = [node for node in lineage.nodes if node.layer == "source"]
    window = ColumnWindow(sources, request.GET, lambda node: _names_from(node, lineage))
    if chosen:
        shown = [*lineage.upstream([chosen.id]), chosen, *lineage.downstream([chosen.id])]
    else:
        shown = _drawn_with(window.columns, sources, lineage)
    ids = {node.id for node in shown}
    edges = [edge for edge in lineage.edges if edge.upstream in ids and edge.downstream in ids]
    return page.show(
        "lineage",
        diagram=shown and draw(shown, edges, flagged={gap.finding.subject for gap in gaps}, classes=facts.classes),
        window=window,
        chosen=chosen,
        data_class=facts.classes.get(chosen.id) if chosen else "",
        edges=edges if chosen else [],
        gaps=gaps,
        has_lookups=bool(facts.looked_up),
        tables=facts.reached_from(
            [chosen.id, *reach_of([chosen.id], facts.blueprint, lineage)] if chosen else lineage.by_id
        ),
        warehouse=_warehouse(page, request.user),
    )


def _names_from(source: Node, lineage: Lineage) -> str:
    return " ".join(node.field for node in (source, *lineage.downstream([source.id])))


def _drawn_with(some: list[Node], sources: list[Node], lineage: Lineage) -> list[Node]:
    """Every field but those that only the other source columns feed. One that nothing feeds is a gap, so it stays."""

    def reached(starts: list[Node]) -> set[str]:
        return {node.id for node in (*starts, *lineage.downstream(one.id for one in starts))}

    left_out = reached(sources) - reached(some)
    return [node for node in lineage.nodes if node.id not in left_out]


@require_safe
def download(request: Request, table_id: str) -> HttpResponse:
    page = DeskPage(request, table_id)
    facts, warehouse, delivery = page.desk.facts, _warehouse(page, request.user), page.desk.build.snapshot.delivery
    files = [upload.name for upload in delivery.uploads.all()] if delivery else []
    names = DatasetNames(facts.blueprint, location_of(warehouse.url) if warehouse else None, files)
    events = to_openlineage(facts.lineage, names, timezone.now())
    return attachment(json.dumps(events, indent=1), f"{table_id}.openlineage.json", "application/json")


def _warehouse(page: DeskPage, person: User) -> Connection | None:
    """Where the tables are deployed. For an upload, a colleague may have chosen one that this person may not see."""
    chosen = page.desk.build.connection
    return Connection.objects.open_to(person).filter(pk=chosen.pk).first() if chosen else None
