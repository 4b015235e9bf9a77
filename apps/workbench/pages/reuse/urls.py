from django.urls import path

from apps.workbench.pages.desk.views import home

app_name = "reuse"
urlpatterns = [
    path("tables/<slug:table_id>/reuse/", home, name="start"),
]
