from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.accounts.http import Request
from apps.accounts.models import User
from apps.builds.models import Checkpoint
from apps.chain.pages.about.description import TableDescription
from apps.metrics.services import values
from apps.metrics.views.lookup import state_and_metrics
from apps.sources.models import Table
from apps.workflow.state import TableState
from apps.workflow.taken_masks import hidden_in
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.masking import concealed
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.star.layout import gold_names


@require_safe
def table(request: Request, table_id: str) -> HttpResponse:
    state, metrics = state_and_metrics(table_id)
    context: dict[str, object] = {"state": state, "metrics": metrics, "purposes": state.table.purposes.all()}
    if state.is_profiled:
        description = _describe(state)
        exports = state.table.exports.select_related("repository").defer("written")
        context |= {
            "description": description,
            "approved": state.rounds.in_force,
            "numbers": metrics.numbers(fetch=values.stored) if metrics.approved else [],
            "dashboards": state.table.dashboards.all(),
            "exports": exports.order_by("repository_id", "-id").distinct("repository_id"),
            "sharers": _sharers(state, description.source_map, request.user),
        }
    return render(request, "chain/about/table.html", context)


def _describe(state: TableState) -> TableDescription:
    """Describes the approved map, which is what people downstream get, or else the current draft."""
    if approved := state.rounds.in_force:
        bundle = approved.submission.bundle.open()
        source_map = SourceMap.from_plain(bundle.map)
        outcome = Outcome.model_validate(bundle.outcome) if bundle.outcome else None
    else:
        source_map, outcome = state.draft.source_map, state.outcome
    hidden = hidden_in(state, source_map)
    (shown,) = concealed([source_map], hidden)
    return TableDescription(shown, outcome, hidden)


def _sharers(state: TableState, source_map: SourceMap, reader: User) -> list[tuple[str, list[str]]]:
    """The other tables that look up dimensions which this one builds."""
    shown = Checkpoint.objects.exclude(table__in=Table.objects.closed_to(reader))
    latest = shown.order_by("table_id", "-id").distinct("table_id")
    shared = {table_id: options.get("shared", []) for table_id, options in latest.values_list("table", "options")}
    built = set(gold_names(source_map)).difference(shared.pop(state.table.pk, []))
    return [(table_id, used) for table_id, names in shared.items() if (used := sorted(built.intersection(names)))]
