from django.urls import include, path

from apps.workbench.pages.desk import views as desk

_PARTS = (
    "desk",
    "sources",
    "profile",
    "steps",
    "questions",
    "history",
    "reuse",
    "review",
    "exports",
    "metrics",
    "dashboards",
    "explain",
    "builds",
    "changes",
)

urlpatterns = [
    path("", desk.home, name="home"),
    path("tables/<slug:table_id>/", desk.table, name="table"),
    *(path("", include(f"apps.workbench.pages.{part}.urls")) for part in _PARTS),
]
