"""Relationships as Markdown, for a terminal or a wiki."""

from collections.abc import Iterator, Sequence

from seshat_engine.plurals import counted, join_names
from seshat_engine.profile.report import escape
from seshat_engine.relationships.model import ProfiledTable, Relationship

_HEADER = ("From", "To", "Rows", "Matched", "Orphans", "Blank", "Kind", "Why")


def as_markdown(tables: Sequence[ProfiledTable], relationships: Sequence[Relationship]) -> str:
    related = {end.table for one in relationships for end in (one.child, one.parent)}
    alone = [table.name for table in tables if table.name not in related]
    rows = [_HEADER, ["---"] * len(_HEADER), *map(_cells, relationships)]
    notes = [f"- {escape(note)}" for one in relationships for note in _notes(one)]
    blocks = [
        f"# {counted(len(relationships), 'relationship')} among {counted(len(tables), 'table')}",
        "\n".join(f"| {' | '.join(map(escape, row))} |" for row in rows) if relationships else "",
        "## Before you join\n\n" + "\n".join(notes) if notes else "",
        f"No relationship was found for {escape(join_names(alone, limit=len(alone)))}." if alone else "",
    ]
    return "\n\n".join(filter(None, blocks))


def _cells(one: Relationship) -> list[str]:
    counts = (f"{count:,}" for count in (one.rows, one.matched, one.orphans, one.blank))
    return [one.child.label, one.parent.label, *counts, one.cardinality_text, " ".join(one.reasons)]


def _notes(one: Relationship) -> Iterator[str]:
    if miss := one.near_miss:
        advice = " ".join(f"{remedy.from_column}: {remedy.advice}" for remedy in miss.remedies)
        if any(remedy.from_number_format or remedy.to_number_format for remedy in miss.remedies):
            advice += " Set zero_padded where there are leading zeros."
        gain = f"Then the matched rows are {miss.matched:,}, not {one.matched:,}."
        yield f"{one.child.label} is spelled unlike {one.parent.label}. {advice} {gain}"
    if not one.is_many_to_one:
        step = f"Look it up as of {one.as_of}." if one.as_of else "Keep one row of each key."
        yield f"{one.parent_rows_repeated:,} rows share their {one.parent.label}, so a join multiplies rows. {step}"
