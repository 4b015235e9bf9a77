"""The questions that a table is meant to answer. The caller holds the table's lock."""

from django.db.models import Max, Min

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core.errors import Conflict
from apps.core.validation import save_valid
from apps.metrics.models import Purpose
from apps.metrics.table_metrics import TableMetrics

ASKING_ROLES = (Role.ANALYST, Role.DATA_OWNER)
_MOST = 12


def record(metrics: TableMetrics, purpose: Purpose, *, actor: User) -> None:
    """Adds a question after the others, or saves a change to one."""
    actor.require(*ASKING_ROLES, to="record what a table should answer")
    if purpose.metric_id:
        metrics.catalog.formula(str(purpose.metric_id))
    if purpose.pk is None:
        if metrics.table.purposes.count() >= _MOST:
            raise Conflict(f"A table records at most {_MOST} questions. Remove one first.")
        purpose.position = (metrics.table.purposes.aggregate(last=Max("position"))["last"] or 0) + 1
    save_valid(purpose)
    audit.record("purpose.recorded", actor=actor, subject=metrics.table, question=purpose.text)


def put_first(metrics: TableMetrics, purpose: Purpose, *, actor: User) -> None:
    actor.require(*ASKING_ROLES, to="choose the headline")
    purpose.position = (metrics.table.purposes.aggregate(first=Min("position"))["first"] or 0) - 1
    purpose.save(update_fields=["position"])
    audit.record("purpose.put_first", actor=actor, subject=metrics.table, question=purpose.text)


def remove(metrics: TableMetrics, purpose: Purpose, *, actor: User) -> None:
    actor.require(*ASKING_ROLES, to="remove a question")
    purpose.delete()
    audit.record("purpose.removed", actor=actor, subject=metrics.table, question=purpose.text)
