from django.urls import path

from apps.chain.pages.home import audit_log, views

app_name = "home"
urlpatterns = [
    path("inbox/", views.inbox, name="inbox"),
    path("inbox/read/", views.mark_read, name="mark_read"),
    path("audit/", audit_log.audit, name="audit"),
    path("audit/export/", audit_log.export, name="audit_export"),
    path("tables/<slug:table_id>/timeline/", audit_log.timeline, name="timeline"),
]
