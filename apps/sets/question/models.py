from functools import cached_property

from django.contrib.postgres.fields import ArrayField
from django.db import models

from apps.accounts.models import User
from seshat_engine.maps.sets.question import AskedQuestion
from seshat_engine.maps.sets.writing import AnswerColumns


class SetQuestion(models.Model):
    """It only says which maps to write and which grid to open. No approval depends on it."""

    table_set = models.ForeignKey("sets.TableSet", models.CASCADE, related_name="questions")
    asked_json = models.TextField()
    columns_json = models.TextField()
    table_ids = ArrayField(models.TextField())  # those that it needs, the fact last
    # By table, the fingerprint of the map that it wrote anew. While that is current and undecided, it may do so again.
    written = models.JSONField(default=dict)
    asked_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.asked.title

    @cached_property
    def asked(self) -> AskedQuestion:
        return AskedQuestion.model_validate_json(self.asked_json)

    @cached_property
    def columns(self) -> AnswerColumns:
        return AnswerColumns.model_validate_json(self.columns_json)
