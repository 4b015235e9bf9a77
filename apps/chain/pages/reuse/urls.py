from django.urls import path, re_path

from apps.chain.pages.reuse import defaults, views

app_name = "reuse"
_REUSE = "tables/<slug:table_id>/reuse/"
urlpatterns = [
    path(_REUSE, views.start, name="start"),
    path(f"{_REUSE}import/", views.import_map, name="import"),
    path(f"{_REUSE}table/", views.start_from_table, name="table"),
    path(f"{_REUSE}sheet/", views.upload_sheet, name="sheet"),
    path(f"{_REUSE}apply/", views.apply, name="apply"),
    path(f"{_REUSE}source-map.yaml", views.download_map, name="download_map"),
    re_path(
        r"^tables/(?P<table_id>\w+)/reuse/columns\.(?P<kind>csv|xlsx)$", views.download_sheet, name="download_sheet"
    ),
    path(f"{_REUSE}defaults/", defaults.save, name="save_default"),
    path(f"{_REUSE}defaults/<int:default_id>/", defaults.preview, name="default"),
    path(f"{_REUSE}defaults/<int:default_id>/retire/", defaults.retire, name="retire_default"),
]
