from django.urls import path

from apps.dashboards.views import pages, post_handlers

app_name = "dashboards"
_ALL = "tables/<slug:table_id>/metrics/dashboards/"
_ONE = f"{_ALL}<uuid:dashboard_id>/"
urlpatterns = [
    path(_ALL, pages.overview, name="list"),
    path(f"{_ALL}overview/", post_handlers.make_overview, name="make_overview"),
    path(_ONE, pages.published, name="show"),
    path(f"{_ONE}numbers.csv", pages.download, {"of_draft": False}, name="csv"),
    path(f"{_ONE}draft/", pages.draft, name="draft"),
    path(f"{_ONE}draft/numbers.csv", pages.download, {"of_draft": True}, name="draft_csv"),
    path(f"{_ONE}cards/<uuid:card_id>/", post_handlers.change_card, name="change_card"),
    path(f"{_ONE}publish/", post_handlers.publish, name="publish"),
    path(f"{_ONE}unpublish/", post_handlers.unpublish, name="unpublish"),
    path(f"{_ONE}discard/", post_handlers.discard, name="discard"),
    path(f"{_ONE}delete/", post_handlers.delete, name="delete"),
]
