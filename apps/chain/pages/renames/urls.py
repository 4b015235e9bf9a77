from django.urls import path

from apps.chain.pages.renames import views

app_name = "renames"
urlpatterns = [
    path("tables/<slug:table_id>/renames/", views.declare, name="declare"),
    path("tables/<slug:table_id>/renames/undo/", views.undo, name="undo"),
]
