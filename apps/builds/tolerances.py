"""How wide a table's tolerance may be, given the gaps that people have seen."""

from decimal import Decimal

from django.db.models import Exists, OuterRef

from apps.builds.models import Acceptance, Finding


def widest_tolerance(table_id: str, *, before: Finding | None = None) -> Decimal | None:
    """None until a run finds a gap. From then on it is that run's tolerance, until two people widen it.

    It belongs to the table, so neither another analyst, nor another connection, nor a new approval starts afresh.
    """
    runs = Finding.objects.filter(reconciliation__submission__table=table_id).exclude(measured__gaps=[])
    if before:
        runs = runs.filter(pk__lt=before.pk)
    accepted = Acceptance.objects.filter(
        explanation__finding=OuterRef("pk"), explanation__finding__measured__gaps__contains=[{"check": "tolerance"}]
    )
    widest: Decimal | None = None
    for asked, is_widened in runs.values_list("reconciliation__tolerance", Exists(accepted)):
        if widest is None or is_widened or asked < widest:
            widest = asked
    return None if widest is None else Decimal(f"{widest.normalize():f}")
