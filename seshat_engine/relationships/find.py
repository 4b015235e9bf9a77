"""Finds the relationships among some tables."""

from collections.abc import Iterable, Sequence
from functools import cache

from seshat_engine.progress import SILENT, Progress
from seshat_engine.relationships.model import ProfiledTable, Relationship
from seshat_engine.relationships.proof import prove, read_column
from seshat_engine.source import DeclaredKey


def find_relationships(
    tables: Sequence[ProfiledTable], *, declared: Iterable[DeclaredKey] = (), progress: Progress = SILENT
) -> list[Relationship]:
    """Each is proven on all rows. A declared key is left out only if a table or column of it is not at hand."""
    by_name, read = {table.name: table for table in tables}, cache(read_column)
    found: dict[tuple[str, ...], Relationship] = {}
    for key in declared:
        if key.table in by_name and key.to_table in by_name:
            proven = prove(by_name[key.table], key.columns, by_name[key.to_table], key.to_columns, read=read)
            reasons = ["The database declares it."]
            found[key.table, *key.columns] = proven.model_copy(update={"declared": True, "reasons": reasons})
    for done, parent in enumerate(tables):
        progress.report("Finding relationships", done, len(tables))
        for names in parent.profile.keys[:1]:
            for child in tables:
                if child is not parent and set(names) <= set(child.profile.by_name):
                    proven = prove(child, names, parent, names, read=read)
                    if (proven.near_miss or proven).matched > (proven.near_miss or proven).orphans:
                        reasons = ["The columns have the same name."]
                        found.setdefault((child.name, *names), proven.model_copy(update={"reasons": reasons}))
    return sorted(found.values(), key=lambda one: one.label)
