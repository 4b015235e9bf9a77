"""A map's lookups as ODCS relationships, which join one source's fields to those in another's contract."""

import re
from collections.abc import Mapping
from typing import Any

from seshat_engine.fingerprints import sha256
from seshat_engine.maps.document import SourceMap, TableLookup

CONTRACT_FILE = "contract.odcs.yaml"


def stable_id(name: str) -> str:
    """A field's id. It follows from the name alone, since another table's contract has to spell it too."""
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    return name if plain == name else f"{plain}-{sha256(name)[:8]}"


def relationships_of(source_map: SourceMap, their_maps: Mapping[str, SourceMap]) -> list[dict[str, Any]]:
    """ODCS knows only foreign keys between fields, so a lookup as of a date, or on a derived column, has none."""
    found = []
    for lookup in source_map.lookups:
        if pairs := _source_pairs(lookup, source_map, their_maps[lookup.table]):
            ours = [_reference(source_map.meta.table_id, name) for name, _ in pairs]
            theirs = [f"../{lookup.table}/{CONTRACT_FILE}#/{_reference(lookup.table, name)}" for _, name in pairs]
            ends = {end: named if len(pairs) > 1 else named[0] for end, named in (("from", ours), ("to", theirs))}
            about = [{"property": "lookup", "value": lookup.id}, {"property": "unmatched", "value": lookup.unmatched}]
            found.append({"type": "foreignKey", **ends, "customProperties": about})
    return found


def _source_pairs(lookup: TableLookup, ours: SourceMap, theirs: SourceMap) -> list[tuple[str, str]]:
    sources = {column.rename_to: column.source_name for column in theirs.kept}
    pairs = [(name, sources.get(silver_name, "")) for name, silver_name in sorted(lookup.match.items())]
    are_fields = all(_is_delivered(mine, ours) and _is_delivered(other, theirs) for mine, other in pairs)
    return pairs if are_fields and not lookup.as_of else []


def _is_delivered(name: str, source_map: SourceMap) -> bool:
    made = (source_map.unpivot.name_to, source_map.unpivot.value_to) if source_map.unpivot else ()
    return source_map.column(name) is not None and name not in made


def _reference(table_id: str, field: str) -> str:
    return f"schema/{table_id}/properties/{stable_id(field)}"
