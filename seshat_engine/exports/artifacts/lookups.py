"""What `assumptions.md` and `reconciliation-report.md` say of a map's lookups. Without any, they say nothing."""

from seshat_engine.exports.artifacts.facts import ArtifactFacts
from seshat_engine.maps import rules
from seshat_engine.maps.document import TableLookup
from seshat_engine.maps.outcome import LookupEffect
from seshat_engine.markup import markdown as md

_IN_SILVER = {"block": "stop the build", "keep": "stay, with NULL in what is taken", "drop": "are dropped"}


def described(facts: ArtifactFacts, style: rules.Style) -> list[str]:
    if not facts.map.lookups:
        return []
    return [
        "Each finds at most one of the other table's silver rows, so rows never multiply. A NULL matches nothing. "
        "Counts are over the rows that survive; unmatched rows that are dropped are counted as a filter's are.",
        md.table(
            ("Lookup", "Finds", "Takes", "Among", "Matched", "Unmatched", "Unmatched rows", "Why"),
            (_lookup(facts, lookup, style) for lookup in facts.map.lookups),
        ),
        md.table(("Lookup", "Measure", "On matched rows", "On unmatched rows"), _sums(facts)),
    ]


def relied_on(facts: ArtifactFacts) -> list[str]:
    if not facts.pins:
        return []
    header = ("Table", "Digest", "Snapshot", "Columns relied on", "Fingerprint of their rules")
    rows = (
        [
            md.code(pin.table),
            md.code(pin.digest),
            md.code(pin.snapshot_fingerprint) if pin.snapshot_fingerprint else "",
            md.codes([*pin.columns, *pin.dimensions]) or "none: it is only built first",
            md.code(pin.relied_on),
        ]
        for pin in facts.pins
    )
    return [
        "An approval of this map holds while each of these tables is approved with the same fingerprint. That covers "
        "its filters and the columns named, so its map may change in other ways.",
        md.table(header, rows),
    ]


def expected(facts: ArtifactFacts, not_observed: str) -> str:
    """What a build must show of each lookup."""
    rows = []
    for lookup in facts.map.lookups:
        counts: tuple[int | None, ...] = (None, None, None)
        if effect := _effect(facts, lookup):
            counts = effect.other_rows, effect.matched, 0 if lookup.unmatched == "drop" else effect.unmatched
        rows.append([md.code(lookup.id), md.code(f"silver.{lookup.table}"), *map(md.number, counts), not_observed])
    return md.table(("Lookup", "Reads", "Its rows", "Silver rows matched", "Silver rows unmatched", "Observed"), rows)


def _effect(facts: ArtifactFacts, lookup: TableLookup) -> LookupEffect | None:
    effects = facts.outcome.lookups if facts.outcome else []
    return next((effect for effect in effects if effect.id == lookup.id and effect.was_tried), None)


def _lookup(facts: ArtifactFacts, lookup: TableLookup, style: rules.Style) -> list[str]:
    effect = _effect(facts, lookup)
    counts = (effect.other_rows, effect.matched, effect.unmatched) if effect else (None, None, None)
    return [
        md.code(lookup.id),
        rules.LookupRule(lookup).describe(style),
        md.codes(column.name for column in facts.map.taken_through(lookup.id)) or "nothing",
        *map(md.number, counts),
        _IN_SILVER[lookup.unmatched],
        md.text(lookup.reason),
    ]


def _sums(facts: ArtifactFacts) -> list[list[str]]:
    """Only where rows are unmatched: elsewhere the matched rows have every measure's total."""
    effects = (effect for lookup in facts.map.lookups if (effect := _effect(facts, lookup)) and effect.unmatched)
    return [
        [md.code(effect.id), md.code(measure), md.number(effect.sums_matched.get(measure)), md.number(amount)]
        for effect in effects
        for measure, amount in effect.sums_unmatched.items()
    ]
