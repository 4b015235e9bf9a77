from django.urls import path

from apps.workbench.pages.desk.views import home

app_name = "profile"
urlpatterns = [
    path("tables/<slug:table_id>/profile/", home, name="overview"),
]
