import uuid
from collections.abc import Collection

from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.accounts.models import User
from apps.dashboards.layout import Layout
from apps.sources.models import Table


class Dashboard(models.Model):
    """Edits go to its draft. Readers and exports get what was last published."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    table = models.ForeignKey(Table, models.PROTECT, related_name="dashboards")
    draft_json = models.JSONField()
    published_json = models.JSONField(null=True, blank=True)
    published_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    published_at = models.DateTimeField(null=True, blank=True)
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at", "id"]

    def __str__(self) -> str:
        return self.shown.name

    def get_absolute_url(self) -> str:
        return reverse("dashboards:show" if self.published_json else "dashboards:draft", args=[self.table_id, self.pk])

    @property
    def draft(self) -> Layout:
        return Layout.model_validate(self.draft_json)

    @property
    def published(self) -> Layout | None:
        return Layout.model_validate(self.published_json) if self.published_json else None

    @property
    def shown(self) -> Layout:
        return self.published or self.draft

    @property
    def has_unpublished_changes(self) -> bool:
        return self.published not in (None, self.draft)

    def shows_any(self, metric_ids: Collection[str]) -> bool:
        return any(key in metric_ids for key in (*self.draft.metric_ids, *self.shown.metric_ids))
