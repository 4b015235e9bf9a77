from django.urls import path

from apps.sets.question import urls as question_urls
from apps.sets.views import adding, files, page, relationships

app_name = "sets"
urlpatterns = [
    path("sets/new/", adding.upload, name="new"),
    path("sets/new/connections/<int:connection_id>/", adding.schema, name="new_from_schema"),
    path("sets/new/tables/", adding.existing, name="new_from_tables"),
    path("sets/new/uploads/<uuid:delivery_id>/", files.split, name="split"),
    path("sets/<int:set_id>/", page.page, name="page"),
    path("sets/<int:set_id>/work/", page.progress, name="work"),
    path("sets/<int:set_id>/work/cancel/", page.cancel, name="cancel"),
    path("sets/<int:set_id>/profile/", page.profile, name="profile"),
    path("sets/<int:set_id>/rename/", page.rename, name="rename"),
    path("sets/<int:set_id>/take-out/", page.take_out, name="take_out"),
    path("sets/<int:set_id>/add/", adding.upload, name="add"),
    path("sets/<int:set_id>/add/connections/<int:connection_id>/", adding.schema, name="add_from_schema"),
    path("sets/<int:set_id>/add/tables/", adding.existing, name="add_from_tables"),
    path("sets/<int:set_id>/files/", files.confirm_all, name="files"),
    path("sets/<int:set_id>/files/<int:file_id>/", files.preview_one, name="file"),
    path("sets/<int:set_id>/files/<int:file_id>/discard/", files.discard, name="discard"),
    path("sets/<int:set_id>/relationships/search/", page.search, name="search"),
    path("sets/<int:set_id>/relationships/decide/", relationships.decide, name="decide"),
    path("sets/<int:set_id>/relationships/new/", relationships.add, name="relate"),
    path("sets/<int:set_id>/relationships/<int:relationship_id>/<slug:count>/", relationships.rows, name="rows"),
    *question_urls.urlpatterns,
]
