from django.urls import include, path

from apps.builds.views import drafts, incremental, overview, reconciliation, tests

app_name = "builds"

_PAGES = [
    path("", overview.overview, name="overview"),
    path("checkpoint/", overview.checkpoint, name="checkpoint"),
    path("checkpoint/look/", overview.look, name="look"),
    path("tests/", tests.index, name="tests"),
    path("tests/run/", tests.run, name="run_tests"),
    path("tests/propose/", tests.propose, name="propose"),
    path("tests/confirm/", tests.confirm, name="confirm"),
    path("tests/rows/", tests.rows, name="rows"),
    path("tests/new/", tests.new, name="new_test"),
    path("tests/<int:number>/", tests.detail, name="test"),
    path("tests/<int:number>/remove/", tests.remove, name="remove_test"),
    path("incremental/", incremental.index, name="incremental"),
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
