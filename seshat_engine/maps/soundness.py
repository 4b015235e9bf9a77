"""Whether a change would break a map."""

from collections import Counter
from collections.abc import Collection

from seshat_engine.errors import InputError
from seshat_engine.maps.checks import static_blockers
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Blocker
from seshat_engine.maps.plan import resolve


def require_runs(source_map: SourceMap, column_names: Collection[str], subject: str, masked: Collection[str]) -> None:
    """Refuses a rule that was just written and cannot run, in the words of its blocker."""
    for found in resolve(source_map, column_names, masked=masked)[1]:
        if found.message.startswith(f"{subject} cannot run") or found.code == "circular_rule":
            raise InputError(found.message)


def new_blockers(
    before: SourceMap, after: SourceMap, column_names: Collection[str], *, masked: Collection[str] = ()
) -> list[Blocker]:
    """Blockers are matched by code and column, since a rename changes their words."""
    old, new = (static_blockers(one, column_names, masked=masked) for one in (before, after))
    added = Counter((one.code, one.column) for one in new) - Counter((one.code, one.column) for one in old)
    return [one for one in new if (one.code, one.column) in added and one not in old]
