"""A profile as Markdown, for a terminal or a wiki. Mask the profile first: this prints whatever values it carries."""

import re
from collections.abc import Iterable, Iterator, Sequence

from seshat_engine.plurals import counted
from seshat_engine.profile.issues import top_issues
from seshat_engine.profile.model import SENSITIVE, ColumnProfile, Profile, Reading

_MOST_LINES = 25  # per list; the JSON form has them all
_MARKUP = re.compile(r"[\\`*\[\]<>|]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def as_markdown(profile: Profile) -> str:
    size = f"{counted(profile.row_count or 0)}, {counted(profile.column_count, 'column')}"
    blocks = [
        f"# {escape(profile.table)}",
        f"{size}, {counted(profile.duplicate_rows or 0, 'duplicate row')}.",
        _section("Top issues", (f"{one.title}. {one.advice}" for one in top_issues(profile))),
        "## Columns",
        _table(["Column", "Missing", "Distinct", "Proposed type", "Sum", "Personal data", "Values"], profile.columns),
        _section("Keys", _keys(profile)),
        _section("Dependencies", _dependencies(profile)),
        _section("Amounts", _amounts(profile)),
        _section("Freshness", _freshness(profile)),
    ]
    return "\n\n".join(filter(None, blocks))


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _CONTROL.sub(" ", text))


def _section(heading: str, lines: Iterable[str]) -> str:
    items = [f"- {escape(line)}" for line in lines]
    if len(items) > _MOST_LINES:
        items[_MOST_LINES:] = [f"- and {len(items) - _MOST_LINES:,} more"]
    return f"## {heading}\n\n" + "\n".join(items) if items else ""


def _table(header: Sequence[str], columns: Iterable[ColumnProfile]) -> str:
    rows = [header, ["---"] * len(header), *([escape(cell) for cell in _cells(column)] for column in columns)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cells(column: ColumnProfile) -> list[str]:
    pii = "" if column.pii == "none" else column.pii
    if not column.readable:
        return [column.name, "unreadable", "", "", "", pii, ""]
    return [
        column.name,
        f"{column.missing_count:,} ({column.missing_pct:.2f}%)",
        f"{column.distinct_values:,}",
        "ambiguous: " + " or ".join(map(_type, column.readings)) if column.readings else _type(column),
        "" if column.sum is None else f"{column.sum:,f}",
        pii,
        "masked" if column.pii in SENSITIVE and not column.values else _values(column),
    ]


def _type(reading: ColumnProfile | Reading) -> str:
    if style := reading.number_format:
        return f"{reading.proposed_type} like {style.example}"
    return " ".join(filter(None, [reading.proposed_type, reading.date_format, reading.time_zone]))


def _values(column: ColumnProfile) -> str:
    if not column.values:
        return ""
    if column.values.histogram:
        return f"{column.values.minimum} to {column.values.maximum}"
    return ", ".join(f"{one.value[:30]} ({one.count:,})" for one in column.values.top[:3])


def _keys(profile: Profile) -> Iterator[str]:
    if proof := profile.pk:
        verdict = "is a key" if proof.is_unique else "is not a key"
        counts = f"{proof.distinct_pk:,} distinct in {counted(proof.total)}, {proof.null_pk:,} with a part missing"
        yield f"As asked, {' + '.join(proof.columns)} {verdict}: {counts}."
    for name in profile.row_counters:
        yield f"Only counts the rows: {name}"
    for place, key in enumerate(profile.business_keys[:5]):
        yield f"{'Also unique' if place else 'Likeliest grain'}: {' + '.join(key)}"
    for near in profile.near_keys:
        faults = f"{counted(near.surplus_rows, 'repeat')}, {near.missing:,} blank"
        yield f"Nearly unique: {' + '.join(near.columns)} ({faults})"
    for entity in profile.entities:
        yield f"{entity.column}: {entity.count:,} values, {entity.mean_rows} rows each, {entity.max_rows:,} at most"


def _dependencies(profile: Profile) -> Iterator[str]:
    for pair in profile.code_labels:
        yield f"{pair.label} names {pair.code}: {pair.one_to_one_codes:,} of {counted(pair.codes, 'code')} are 1:1"
    for hierarchy in profile.hierarchies:
        several = hierarchy.children_with_several_parents
        yield f"Hierarchy: {' → '.join(hierarchy.levels)} ({counted(several, 'value')} with several parents)"
    for link in profile.dependencies:
        if link.notable:
            holding = link.values_tested - link.violating_values
            yield f"{link.determinant} → {link.dependent}: {holding:,} of {counted(link.values_tested, 'value')}"


def _amounts(profile: Profile) -> Iterator[str]:
    for identity in profile.identities:
        yield f"{identity.formula.replace(' * ', ' × ')}: {identity.rows_holding:,} of {counted(identity.rows_tested)}"
    for mark in profile.returns_candidates:
        test = "starts with" if mark.test == "starts_with" else "is"
        yield f"Possible returns: {mark.column} {test} {' or '.join(mark.markers)} in {counted(mark.rows)}"


def _freshness(profile: Profile) -> Iterator[str]:
    for fresh in profile.freshness:
        month = f"{fresh.last_complete_month:%Y-%m}" if fresh.last_complete_month else "none"
        yield f"{fresh.column}: {fresh.earliest} to {fresh.latest}; last complete month: {month}"
