from collections.abc import Sequence
from urllib.parse import urlencode

from django.urls import reverse

from apps.metrics.models import Version
from seshat_engine.metrics.periods import Period


def grid_address(metric: Version, *, period: Period | None = None, by: Sequence[str] = ()) -> str:
    """The Ask page with the question filled in. `by` is up to two silver names."""
    breakdowns = zip(("breakdown", "then_by")[: len(by)], by, strict=True)
    asked = {"metric": metric.key, **({"period": period} if period else {}), **dict(breakdowns)}
    return f"{reverse('metrics:ask', args=[metric.definition.table_id])}?{urlencode(asked)}"
