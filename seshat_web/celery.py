import os

from celery import Celery

os.environ["DJANGO_SETTINGS_MODULE"] = "seshat_web.settings"

app = Celery("seshat_web")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()
