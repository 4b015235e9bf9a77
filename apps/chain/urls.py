from django.urls import include, path

from apps.chain.pages.home import views

_PAGES = (
    "home",
    "sources",
    "profile",
    "steps",
    "questions",
    "history",
    "reuse",
    "review",
    "about",
    "housekeeping",
    "renames",
)

urlpatterns = [
    path("", views.home, name="home"),
    path("tables/<slug:table_id>/", views.table, name="table"),
    *(path("", include(f"apps.chain.pages.{name}.urls")) for name in _PAGES),
]
