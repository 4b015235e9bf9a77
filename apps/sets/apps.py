from django.apps import AppConfig
from django.db.models.signals import post_save


class SetsConfig(AppConfig):
    name = "apps.sets"

    def ready(self) -> None:
        from apps.sets.services.searching import follow_profile

        post_save.connect(follow_profile, sender="profiling.ProfileRun")
