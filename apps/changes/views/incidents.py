from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from apps.accounts.http import Request
from apps.changes.desk import Desk
from apps.changes.forms import EntryForm
from apps.changes.people import active_names
from apps.changes.services import incidents
from apps.changes.statement_store import StatementStore
from apps.changes.views.page import DeskPage
from apps.core.forms import refusals_on
from apps.sources.models import Table
from seshat_engine.changes.handoff import Incident, IncidentEntry

_COLUMNS = {"fact": "Facts", "hypothesis": "Hypotheses", "closed": "Closing notes"}


@require_http_methods(["GET", "HEAD", "POST"])
def index(request: Request, table_id: str) -> HttpResponse:
    page, posted = DeskPage(request, table_id), request.POST
    store, desk = StatementStore(page.state.table), page.desk_if_approved
    lineage, title = desk.facts.lineage if desk else None, posted.get("incident")
    suspects = [node.id for node in lineage.nodes if node.layer in ("source", "silver", "gold")] if lineage else []
    is_new = request.method == "POST" and title is None
    revisions = [str(number) for number in incidents.approved_revisions(store)]
    choices = {"fields": suspects, "operator": active_names(store.table), "last_good_revision": revisions}
    opening = EntryForm(Incident, posted if is_new else None, choices=choices, initial=_suggested(desk) if desk else {})
    recorded = incidents.incidents_in(store)
    adding = {
        one.title: EntryForm(IncidentEntry, posted if one.title == title else None, auto_id=f"id_{place}_%s")
        for place, one in enumerate(recorded)
    }
    if request.method == "POST":
        incidents.require_recorder(store, request.user)
    if (form := adding.get(title or "", opening)).is_valid():
        with refusals_on(form):
            with Table.locked(table_id) as table:
                table.require_not_archived()
                if title is None:
                    incidents.open_incident(StatementStore(table), form.typed, actor=request.user)
                else:
                    incidents.add_entry(StatementStore(table), title, form.typed, actor=request.user)
            messages.success(request, "Added to the record.")
            return redirect(request.path)
    cards = [
        {
            "incident": one,
            "form": adding[one.title],
            "impact": desk.facts.in_brief(desk.facts.impact_of(one)) if desk else [],
            "tables": desk.facts.reached_by(one) if desk else [],
            "columns": [(heading, one.of_kind(kind)) for kind, heading in _COLUMNS.items()],
        }
        for one in reversed(recorded)
    ]
    return page.show(
        "incidents",
        cards=cards,
        opening=opening,
        may_record=incidents.may_record(store, request.user),
    )


def _suggested(desk: Desk) -> dict[str, object]:
    """A new incident's initial values, taken from the rollback handoff."""
    good = desk.known_good
    return {
        "operator": desk.facts.all_answers.rollback.operator,
        "last_good_revision": good and good.submission.revision.number,
    }
