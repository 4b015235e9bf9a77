from django.urls import path

from apps.workbench.pages.desk.views import home

app_name = "history"
urlpatterns = [
    path("tables/<slug:table_id>/history/", home, name="revisions"),
]
