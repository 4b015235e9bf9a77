from django.urls import path

from apps.metrics.views import asking, definitions, numbers, purposes, reconciling

app_name = "metrics"
_ALL = "tables/<slug:table_id>/metrics/"
_ONE = f"{_ALL}<uuid:definition_id>/"
_RECONCILIATION = f"{_ALL}reconciliations/<int:record_id>/"
_PURPOSES = "tables/<slug:table_id>/purpose/"
urlpatterns = [
    path(_ALL, numbers.overview, name="list"),
    path(f"{_ALL}ask/", asking.ask, name="ask"),
    path(f"{_ALL}ask/grid.csv", asking.download, name="download"),
    path(f"{_ALL}effect/", numbers.effect_of_approval, name="effect"),
    path(f"{_ALL}try-again/", numbers.try_again, name="try_again"),
    path(f"{_ALL}usual/", definitions.take_offers, name="take_offers"),
    *(path(f"{_ALL}new-{kind}/", definitions.define, {"kind": kind}, name=f"new_{kind}") for kind in definitions.FORMS),
    path(_ONE, numbers.definition, name="definition"),
    path(f"{_ONE}change/", definitions.change, name="change"),
    path(f"{_ONE}confirm/", definitions.confirm, name="confirm"),
    path(f"{_ONE}turn-down/<int:number>/", definitions.turn_down, name="turn_down"),
    path(f"{_ONE}reconcile/", reconciling.start, name="reconcile"),
    path(_RECONCILIATION, reconciling.reconciliation, name="reconciliation"),
    path(f"{_RECONCILIATION}repeat/", reconciling.repeat, name="repeat"),
    path(f"{_RECONCILIATION}accept/", reconciling.accept_tolerance, name="accept_tolerance"),
    path(_PURPOSES, purposes.edit, name="purposes"),
    path(f"{_PURPOSES}<int:purpose_id>/", purposes.edit, name="purpose"),
    path(f"{_PURPOSES}<int:purpose_id>/first/", purposes.put_first, name="put_first"),
    path(f"{_PURPOSES}<int:purpose_id>/remove/", purposes.remove, name="remove_purpose"),
]
