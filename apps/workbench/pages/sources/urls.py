from django.urls import path

from apps.workbench.pages.desk.views import home
from apps.workbench.pages.sources import uploads

app_name = "sources"
urlpatterns = [
    path("sources/", home, name="list"),
    path("sources/add/", uploads.add, name="add"),
    path("sources/uploads/<uuid:delivery_id>/", uploads.preview, name="preview"),
    path("sources/uploads/<uuid:delivery_id>/<int:position>/", uploads.preview, name="preview"),
    path("sources/uploads/<uuid:delivery_id>/discard/", uploads.discard, name="discard"),
    path("tables/<slug:table_id>/source/", home, name="table"),
    path("tables/<slug:table_id>/source/new/", uploads.add, name="replace"),
]
