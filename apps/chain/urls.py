from django.urls import include, path

from apps.chain.pages.home import views as home

_PAGES = ("home", "sources", "profile", "steps", "questions", "history", "reuse", "review", "about")

urlpatterns = [
    path("", home.home, name="home"),
    path("tables/<slug:table_id>/", home.table, name="table"),
    *(path("", include(f"apps.chain.pages.{name}.urls")) for name in _PAGES),
]
