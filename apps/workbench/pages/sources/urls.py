from django.urls import path

from apps.workbench.pages.desk.views import home

app_name = "sources"
urlpatterns = [
    path("sources/", home, name="list"),
    path("sources/add/", home, name="add"),
    path("tables/<slug:table_id>/source/", home, name="table"),
]
