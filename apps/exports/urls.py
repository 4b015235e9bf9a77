from django.urls import path

from apps.exports.views import repositories, table

app_name = "exports"
urlpatterns = [
    path("repositories/", repositories.overview, name="list"),
    path("repositories/add/", repositories.add, name="add"),
    path("repositories/seshat-web.pub", repositories.public_key, name="key"),
    path("repositories/<int:repository_id>/", repositories.change, name="change"),
    path("repositories/<int:repository_id>/remove/", repositories.remove, name="remove"),
    path("tables/<slug:table_id>/export/", table.index, name="table"),
    path("tables/<slug:table_id>/export/start/", table.start, name="start"),
    path("tables/<slug:table_id>/export/zip/", table.download, name="zip"),
    path("tables/<slug:table_id>/build/drafts/zip/", table.download_sql, name="sql_zip"),
    path("tables/<slug:table_id>/export/resend/", table.resend, name="resend"),
    path("tables/<slug:table_id>/export/check/", table.check, name="check"),
    path("tables/<slug:table_id>/export/<uuid:job_id>/overwrite/", table.overwrite, name="overwrite"),
]
