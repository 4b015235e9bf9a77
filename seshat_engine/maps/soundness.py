"""Whether a change that the app makes on someone's behalf would break their map."""

from collections import Counter
from collections.abc import Collection

from seshat_engine.maps.checks import static_blockers
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Blocker


def new_blockers(
    before: SourceMap, after: SourceMap, column_names: Collection[str], *, masked: Collection[str] = ()
) -> list[Blocker]:
    """Blockers are matched by code and column, since a rename changes their words."""
    old, new = (static_blockers(one, column_names, masked=masked) for one in (before, after))
    added = Counter((one.code, one.column) for one in new) - Counter((one.code, one.column) for one in old)
    return [one for one in new if (one.code, one.column) in added and one not in old]
