from django.urls import path

from apps.workbench.pages.desk.views import home

app_name = "questions"
urlpatterns = [
    path("tables/<slug:table_id>/questions/", home, name="memo"),
]
