"""Fits another map's unpivot to this table. It comes first, since it says which rows the rest is fitted to."""

from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.reuse.matching import ReuseResult, match_columns
from seshat_engine.maps.unpivot.offers import is_alike
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import Profile


def fit_unpivot(landed: Profile, other: SourceMap) -> ReuseResult:
    """It takes the listed columns that this table has, and those that continue their series, such as other months."""
    if (theirs := other.unpivot) is None:
        return ReuseResult(other, [])
    matches = match_columns([*theirs.columns, *other.by_source()], landed)
    same = [matches[name] for name in dict.fromkeys(theirs.columns) if name in matches]
    more = [name for name in landed.by_name if name not in matches.values() and is_alike(name, theirs)]
    notes = [f"The unpivot also takes {join_names(more)}."] if more else []
    if absent := [name for name in theirs.columns if name not in matches]:
        notes.append(f"This table does not have {join_names(absent)}, which that map unpivots.")
    ours = theirs.model_copy(update={"columns": [*same, *more]}) if same or more else None
    return ReuseResult(other.model_copy(update={"unpivot": ours}), notes)
