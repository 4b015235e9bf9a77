from collections.abc import Callable
from dataclasses import dataclass

from seshat_engine.maps.asks import Subject
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Outcome
from seshat_engine.profile.model import Profile

NOT_MEASURED = "Nothing is measured yet. Profile the table to see what the default does."


@dataclass(frozen=True)
class Step:
    number: int
    slug: str
    title: str
    purpose: str
    default: str
    effect: Callable[[Profile, SourceMap], str]  # what the default does to this table
    summary: Callable[[Profile, SourceMap, Outcome | None], str]  # a few words for the sidebar
    subjects: Callable[[Profile, SourceMap], list[Subject]]
