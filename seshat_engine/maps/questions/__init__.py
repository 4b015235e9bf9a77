"""The questions that a profile and a map raise. Confirming one agrees to the map as it is; an option changes it."""

from collections.abc import Collection, Mapping

from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.questions import amounts, calendar, dimensions, lookups, meaning, rows, rulings, values
from seshat_engine.maps.questions.model import RaisedQuestion
from seshat_engine.profile.model import Profile


def raise_questions(
    profile: Profile, source_map: SourceMap, *, sensitive: Collection[str], taken_names: Collection[str] = ()
) -> list[RaisedQuestion]:
    """`sensitive` is every column ever proposed or marked as personal or pseudonymous."""
    hidden = rulings.sensitive_columns(profile, source_map, sensitive)
    raised = [
        *rulings.questions(profile, source_map, hidden),
        *rows.questions(profile, source_map, hidden),
        *values.questions(profile, source_map, hidden, taken_names),
        *meaning.questions(profile, source_map),
        *amounts.questions(profile, source_map, hidden),
        *calendar.questions(profile, source_map, hidden),
        *dimensions.questions(profile, source_map),
        *lookups.questions(profile, source_map),
    ]
    return sorted({one.key: one for one in raised}.values(), key=lambda one: one.step)


def renamed_key(key: str, names: Mapping[str, str]) -> str:
    """A question's key once source columns have these new names."""
    kind, _, name = key.partition(":")
    is_about_a_source = kind not in ("rollup", "unmatched")  # those name a derived column and a lookup
    return f"{kind}:{names[name]}" if is_about_a_source and name in names else key
