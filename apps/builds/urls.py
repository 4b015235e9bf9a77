from django.urls import include, path

from apps.builds.views import cases, drafts, overview, reconciliation

app_name = "builds"

_PAGES = [
    path("", overview.overview, name="overview"),
    path("checkpoint/", overview.checkpoint, name="checkpoint"),
    path("checkpoint/look/", overview.look, name="look"),
    path("tests/", cases.index, name="tests"),
    path("tests/run/", cases.run, name="run_tests"),
    path("tests/propose/", cases.propose, name="propose"),
    path("tests/confirm/", cases.confirm, name="confirm"),
    path("tests/rows/", cases.rows, name="rows"),
    path("tests/new/", cases.new, name="new_test"),
    path("tests/<int:number>/", cases.detail, name="test"),
    path("tests/<int:number>/remove/", cases.remove, name="remove_test"),
    path("drafts/", drafts.index, name="drafts"),
    path("drafts/rows/", drafts.bronze, name="bronze"),
    path("rehearsal/", overview.rehearsal, name="rehearsal"),
    path("rehearsal/start/", overview.rehearse, name="rehearse"),
    path("receipts/", overview.receipts, name="receipts"),
    path("receipts/<int:receipt_id>.json", overview.receipt, name="receipt"),
    path("reconciliation/", reconciliation.index, name="reconciliation"),
    path("reconciliation/start/", reconciliation.start, name="reconcile"),
    path("reconciliation/explain/", reconciliation.explain, name="explain"),
    path("reconciliation/accept/", reconciliation.accept, name="accept"),
]

urlpatterns = [path("tables/<slug:table_id>/build/", include(_PAGES))]
