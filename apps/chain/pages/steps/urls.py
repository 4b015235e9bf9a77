from django.urls import path

from apps.chain.pages.steps import dry_run_views, unpivot, views

app_name = "steps"
urlpatterns = [
    path("tables/<slug:table_id>/steps/<slug:slug>/", views.step, name="step"),
    path("tables/<slug:table_id>/unpivot-preview/", unpivot.preview, name="unpivot_preview"),
    path("tables/<slug:table_id>/sidebar/", views.sidebar, name="sidebar"),
    path("tables/<slug:table_id>/dry-run/", dry_run_views.sample, name="sample"),
    path("tables/<slug:table_id>/dry-run/ledger/", dry_run_views.ledger, name="ledger"),
    path("tables/<slug:table_id>/dry-run/again/", dry_run_views.try_again, name="try_again"),
    path("tables/<slug:table_id>/dry-run/rows/<slug:token>/", dry_run_views.rows, name="rows"),
    path("tables/<slug:table_id>/dry-run/values/<slug:token>/", dry_run_views.value_table, name="value_table"),
]
