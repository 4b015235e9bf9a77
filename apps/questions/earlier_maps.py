"""Reads earlier revisions of a map. Every page of a table may need a few, and they never change, so they are cached."""

from functools import lru_cache

from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.questions import raise_questions
from seshat_engine.maps.questions.model import RaisedQuestion
from seshat_engine.profile.model import Profile


@lru_cache(maxsize=16)
def map_in(document: str) -> SourceMap:
    return SourceMap.model_validate_json(document)


@lru_cache(maxsize=16)
def questions_on(document: str, counts_json: str, sensitive: frozenset[str]) -> dict[str, RaisedQuestion]:
    """By key. They are raised under today's masks, so they name no value that has been hidden since."""
    raised = raise_questions(Profile.model_validate_json(counts_json), map_in(document), sensitive=sensitive)
    return {one.key: one for one in raised}
