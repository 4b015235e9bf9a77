from django.urls import path

from apps.workbench.pages.desk.views import home

app_name = "desk"
urlpatterns = [
    path("inbox/", home, name="inbox"),
    path("audit/", home, name="audit"),
    path("tables/<slug:table_id>/timeline/", home, name="timeline"),
]
