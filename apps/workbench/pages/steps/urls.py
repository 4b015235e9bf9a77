from django.urls import path

from apps.workbench.pages.desk.views import home

app_name = "steps"
urlpatterns = [
    path("tables/<slug:table_id>/steps/<slug:slug>/", home, name="step"),
]
