from django.urls import path

from apps.chain.pages.home import log, views

app_name = "home"
urlpatterns = [
    path("inbox/", views.inbox, name="inbox"),
    path("audit/", log.audit, name="audit"),
    path("audit/export/", log.export, name="audit_export"),
    path("tables/<slug:table_id>/timeline/", log.timeline, name="timeline"),
]
