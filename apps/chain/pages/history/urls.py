from django.urls import path

from apps.chain.pages.history import views

app_name = "history"
urlpatterns = [
    path("tables/<slug:table_id>/history/", views.revisions, name="revisions"),
    path("tables/<slug:table_id>/history/undo/", views.undo, name="undo"),
    path("tables/<slug:table_id>/history/<int:number>/", views.go_back, name="go_back"),
]
