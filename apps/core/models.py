import pgtrigger
from django.db import models
from django.utils import timezone

_REFUSE = "RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;"
_IS_FOLLOWING_A_REMOVED_TABLE = """
    to_jsonb(NEW) - 'table_id' = to_jsonb(OLD) - 'table_id'
    AND NOT EXISTS (SELECT FROM sources_table WHERE id = OLD.table_id)
    AND EXISTS (SELECT FROM sources_table WHERE id = NEW.table_id AND former_id = OLD.table_id)
"""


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
                func=_REFUSE,
            )
        ]


class TableRecord(AppendOnly):
    """An append-only record that a table can have before it is signed, in a field called `table`.

    A removed table gets another id. The database lets such a record follow it there, and change in no other way.
    """

    class Meta:
        abstract = True
        triggers = [
            pgtrigger.Trigger(
                name="append_only",
                level=pgtrigger.Statement,
                when=pgtrigger.Before,
                operation=pgtrigger.Delete | pgtrigger.Truncate,
                func=_REFUSE,
            ),
            pgtrigger.Trigger(
                name="stays_with_its_table",
                when=pgtrigger.Before,
                operation=pgtrigger.Update,
                func=f"IF {_IS_FOLLOWING_A_REMOVED_TABLE} THEN RETURN NEW; END IF; {_REFUSE}",
            ),
        ]


class FormReply(models.Model):
    """The reply to the latest form that a page sent, kept briefly in case that form arrives again."""

    page = models.CharField(primary_key=True, max_length=64)
    sealed = models.BinaryField()
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.page
