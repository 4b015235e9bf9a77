"""The questions that a profile and a map raise. Confirming one agrees to the map as it is; an option changes it."""

from collections.abc import Collection

from seshat_engine.maps.asks import Ask
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.questions import meaning, rows, rulings, values
from seshat_engine.profile.model import Profile


def raise_questions(
    profile: Profile, source_map: SourceMap, *, sensitive: Collection[str], taken_names: Collection[str] = ()
) -> list[Ask]:
    """`sensitive` is every column ever proposed or marked as personal or pseudonymous."""
    hidden = rulings.sensitive_columns(profile, source_map, sensitive)
    asks = [
        *rulings.asks(profile, source_map, hidden),
        *rows.asks(profile, source_map, hidden),
        *values.asks(profile, source_map, hidden, taken_names),
        *meaning.asks(profile, source_map),
    ]
    return sorted({ask.key: ask for ask in asks}.values(), key=lambda ask: ask.step)
