from django.urls import path

from apps.workbench.pages.dashboards import changes, views

app_name = "dashboards"
_ALL = "tables/<slug:table_id>/metrics/dashboards/"
_ONE = f"{_ALL}<uuid:dashboard_id>/"
urlpatterns = [
    path(_ALL, views.overview, name="list"),
    path(f"{_ALL}overview/", changes.make_overview, name="make_overview"),
    path(_ONE, views.published, name="show"),
    path(f"{_ONE}numbers.csv", views.download, {"of_draft": False}, name="csv"),
    path(f"{_ONE}draft/", views.draft, name="draft"),
    path(f"{_ONE}draft/numbers.csv", views.download, {"of_draft": True}, name="draft_csv"),
    path(f"{_ONE}cards/<uuid:card_id>/", changes.change_card, name="change_card"),
    path(f"{_ONE}publish/", changes.publish, name="publish"),
    path(f"{_ONE}unpublish/", changes.unpublish, name="unpublish"),
    path(f"{_ONE}discard/", changes.discard, name="discard"),
    path(f"{_ONE}delete/", changes.delete, name="delete"),
]
