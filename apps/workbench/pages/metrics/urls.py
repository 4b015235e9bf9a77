from django.urls import path

from apps.workbench.pages.metrics import changes, purposes, reconciling, views

app_name = "metrics"
_ALL = "tables/<slug:table_id>/metrics/"
_ONE = f"{_ALL}<uuid:definition_id>/"
_PROOF = f"{_ALL}reconciliations/<int:record_id>/"
_PURPOSES = "tables/<slug:table_id>/purpose/"
urlpatterns = [
    path(_ALL, views.overview, name="list"),
    path(f"{_ALL}ask/", views.ask, name="ask"),
    path(f"{_ALL}effect/", views.effect_of_approval, name="effect"),
    path(f"{_ALL}try-again/", views.try_again, name="try_again"),
    path(f"{_ALL}usual/", changes.take_offers, name="take_offers"),
    *(path(f"{_ALL}new-{kind}/", changes.define, {"kind": kind}, name=f"new_{kind}") for kind in changes.FORMS),
    path(_ONE, views.definition, name="definition"),
    path(f"{_ONE}change/", changes.change, name="change"),
    path(f"{_ONE}confirm/", changes.confirm, name="confirm"),
    path(f"{_ONE}turn-down/<int:number>/", changes.turn_down, name="turn_down"),
    path(f"{_ONE}reconcile/", reconciling.start, name="reconcile"),
    path(_PROOF, reconciling.reconciliation, name="reconciliation"),
    path(f"{_PROOF}repeat/", reconciling.repeat, name="repeat"),
    path(_PURPOSES, purposes.edit, name="purposes"),
    path(f"{_PURPOSES}<int:purpose_id>/", purposes.edit, name="purpose"),
    path(f"{_PURPOSES}<int:purpose_id>/first/", purposes.put_first, name="put_first"),
    path(f"{_PURPOSES}<int:purpose_id>/remove/", purposes.remove, name="remove_purpose"),
]
