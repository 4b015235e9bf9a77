from django.urls import path

from apps.feeds import views

app_name = "feeds"
_FEED = "tables/<slug:table_id>/deliveries/"
urlpatterns = [
    path(_FEED, views.deliveries, name="deliveries"),
    path(f"{_FEED}rows/", views.rows, name="rows"),
    path(f"{_FEED}accept/", views.accept, name="accept"),
    path(f"{_FEED}expect/", views.expect, name="expect"),
    path(f"{_FEED}judge/", views.judge_again, name="judge_again"),
]
