from django.urls import path

from apps.workbench.pages.exports import repositories, views

app_name = "exports"
urlpatterns = [
    path("repositories/", repositories.overview, name="list"),
    path("repositories/add/", repositories.add, name="add"),
    path("repositories/seshat-web.pub", repositories.public_key, name="key"),
    path("repositories/<int:repository_id>/", repositories.change, name="change"),
    path("repositories/<int:repository_id>/remove/", repositories.remove, name="remove"),
    path("tables/<slug:table_id>/export/", views.page, name="table"),
    path("tables/<slug:table_id>/export/start/", views.start, name="start"),
    path("tables/<slug:table_id>/export/zip/", views.download, name="zip"),
    path("tables/<slug:table_id>/export/resend/", views.resend, name="resend"),
    path("tables/<slug:table_id>/export/<uuid:job_id>/overwrite/", views.overwrite, name="overwrite"),
]
