from importlib import import_module

from django.apps import AppConfig


class SeshatWebConfig(AppConfig):
    name = "seshat_web"

    def ready(self) -> None:
        # Not in `__init__`, where the commands that need no server would wait for Celery to load.
        import_module("seshat_web.celery")
