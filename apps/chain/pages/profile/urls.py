from django.urls import path

from apps.chain.pages.profile import rows, views

app_name = "profile"
urlpatterns = [
    path("tables/<slug:table_id>/profile/", views.overview, name="overview"),
    path("tables/<slug:table_id>/profile/issues/", views.issues, name="issues"),
    path("tables/<slug:table_id>/profile/columns/<int:position>/", views.column, name="column"),
    path("tables/<slug:table_id>/profile/dependencies/", views.dependencies, name="dependencies"),
    path("tables/<slug:table_id>/profile/rows/", rows.rows, name="rows"),
]
