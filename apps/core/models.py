import pgtrigger
from django.db import models
from django.utils import timezone


class AppendOnly(models.Model):
    """A record that the database refuses to change or remove. A subclass's `Meta` must extend this one."""

    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True
        triggers = [
            pgtrigger.Trigger(
                name="append_only",
                level=pgtrigger.Statement,  # the only level that sees TRUNCATE
                when=pgtrigger.Before,
                operation=pgtrigger.Update | pgtrigger.Delete | pgtrigger.Truncate,
                func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
            )
        ]


class FormReply(models.Model):
    """The reply to the latest form that a page sent, kept briefly in case that form arrives again."""

    page = models.CharField(primary_key=True, max_length=64)
    sealed = models.BinaryField()
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.page
