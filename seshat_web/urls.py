from django.conf import settings
from django.urls import include, path

from apps.jobs.views import healthz
from seshat_web.api import api

handler400 = "apps.core.views.bad_request"
handler500 = "apps.core.views.server_error"
urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("api/v1/", api.urls),
    path("accounts/", include("apps.accounts.urls")),
    path("jobs/", include("apps.jobs.urls")),
    *(
        path("", include(f"apps.{app}.urls"))
        for app in ("chain", "builds", "metrics", "dashboards", "changes", "exports", "feeds", "sets")
    ),
]
if settings.DEMO:
    urlpatterns.append(path("demo/", include("apps.demo.urls")))
