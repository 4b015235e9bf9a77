from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlencode

from django.urls import reverse


@dataclass(frozen=True)
class Link:
    title: str
    url: str
    is_current: bool = False
    count: int = 0
    note: str = ""
    mark: str = ""  # done, asks or blocked


def review_together_url(table_ids: Iterable[str]) -> str:
    """The page that submits these tables with all that they look up, or leads to their review."""
    return f"{reverse('review:together')}?{urlencode({'table': [*table_ids]}, doseq=True)}"
