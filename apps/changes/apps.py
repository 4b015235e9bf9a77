from django.apps import AppConfig
from django.db.models.signals import post_save


class ChangesConfig(AppConfig):
    name = "apps.changes"

    def ready(self) -> None:
        # The desk listens, so that profiling and approving need not know that it exists.
        from apps.changes import queueing

        post_save.connect(queueing.after_profile, "profiling.ProfileRun")
        post_save.connect(queueing.after_approval, "reviews.Approval")
