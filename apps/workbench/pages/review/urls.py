from django.urls import path

from apps.workbench.pages.desk.views import home

app_name = "review"
urlpatterns = [
    path("tables/<slug:table_id>/review/", home, name="page"),
]
