from django.urls import path

from apps.chain.pages.housekeeping import people, views

app_name = "housekeeping"
urlpatterns = [
    path("tables/<slug:table_id>/housekeeping/", views.overview, name="table"),
    path("tables/<slug:table_id>/housekeeping/archive/", views.archive, name="archive"),
    path("tables/<slug:table_id>/housekeeping/bring-back/", views.bring_back, name="bring_back"),
    path("tables/<slug:table_id>/housekeeping/remove/", views.remove, name="remove"),
    path("sources/limited/", people.limited_tables, name="limited"),
    # Not `table_id`, which would keep out an admin who is not named. The view checks access itself.
    path("sources/limited/<slug:limited_id>/", people.edit, name="people"),
]
