from collections.abc import Callable
from dataclasses import dataclass

from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Outcome
from seshat_engine.profile.model import Profile

NOT_MEASURED = "Nothing is measured yet. Profile the table to see what the default does."


@dataclass(frozen=True)
class DecisionSubject:
    """One thing that the analyst must decide. A decision is valid while its fingerprint matches this one."""

    step: int
    name: str  # a source column, or empty for the whole step
    fingerprint: str  # of this part of the map and of the profile's evidence for it
    is_judgment: bool = False  # never accepted in bulk
    equivalent: str = ""  # the fingerprint under other evidence that cannot matter; a decision on that is valid too


@dataclass(frozen=True)
class Step:
    number: int
    slug: str
    title: str
    purpose: str
    default: str
    effect: Callable[[Profile, SourceMap], str]  # what the default does to this table
    summary: Callable[[Profile, SourceMap, Outcome | None], str]  # a few words for the sidebar
    subjects: Callable[[Profile, SourceMap], list[DecisionSubject]]
