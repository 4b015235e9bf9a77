from django.urls import path

from apps.workbench.pages.desk.views import home

app_name = "exports"
urlpatterns = [
    path("repositories/", home, name="list"),
    path("tables/<slug:table_id>/export/", home, name="table"),
]
