"""`assumptions.md`: what the map takes for granted, where it departs from the defaults, and what that does."""

from collections import Counter
from datetime import date
from itertools import groupby

from seshat_engine.bundle import DecisionRecord
from seshat_engine.exports.artifacts import lookups
from seshat_engine.exports.artifacts.facts import ArtifactFacts
from seshat_engine.maps import rules
from seshat_engine.maps.blockers import FixStep
from seshat_engine.maps.chain import STEPS
from seshat_engine.maps.cited_counts import OUTDATED, outdated_texts
from seshat_engine.maps.decision_methods import describe_method
from seshat_engine.maps.defaults import DEFAULTS
from seshat_engine.maps.document import DEGENERATE, DROPPED, MEASURE, Column, DerivedColumn, SourceMap
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.unpivot.offers import doubled_totals
from seshat_engine.markup import markdown as md
from seshat_engine.plurals import counted
from seshat_engine.profile.model import PENDING

_MARKDOWN = rules.Style(name=md.code, value=md.code, prose=md.text, times="x", is_artifact=True)
_PLACES = {MEASURE: "measure on the fact", DEGENERATE: "carried on the fact", DROPPED: "silver only"}


def render(facts: ArtifactFacts) -> str:
    source_map, outcome = _marking_outdated(facts), facts.outcome
    blockers = outcome.blockers if outcome else []
    dropped = [column for column in source_map.columns if not column.is_kept]
    key = md.codes(source_map.meta.primary_key) or "not chosen yet"
    return md.page(
        "Assumptions",
        facts.table_id,
        md.bullets([f"Grain: {md.text(source_map.meta.grain) or 'not stated yet'}", f"Key: {key}"]),
        md.section("What stops this map from running", md.bullets(md.text(found.message) for found in blockers)),
        md.section("Defaults adopted as-is", _defaults(source_map)),
        md.section("Deviations", _deviations(source_map) or "None."),
        md.section("Unpivot", *_unpivot(facts)),
        md.section("Lookups", *lookups.described(facts, _MARKDOWN)),
        md.section("Tables relied on", *lookups.relied_on(facts)),
        md.section("Row arithmetic", *_rows(source_map, outcome)),
        md.section(
            "Kept columns",
            "Every text is trimmed first, and a blank counts as missing. Counts are over the rows that survive.",
            md.table(
                ("Source", "Silver", "Type", "Cleaning", "Effect", "In gold"),
                (_kept(column, outcome) for column in source_map.kept),
            ),
        ),
        md.section(
            "Dropped columns",
            md.table(
                ("Source", "Personal", "Why"),
                ([md.code(c.source_name), "yes" if c.pii else "no", md.text(c.reason)] for c in dropped),
            ),
        ),
        md.section(
            "Derived columns",
            md.table(
                ("Silver", "Type", "Rule", "Effect"),
                (_derived(c, source_map, outcome) for c in source_map.derived_columns),
            ),
        ),
        md.section("Value maps", _value_maps(source_map)),
        md.section("Star", _star(source_map) or "No gold table is mapped yet."),
        md.section("Who decided", _decisions(facts)),
    )


def _marking_outdated(facts: ArtifactFacts) -> SourceMap:
    """The map, with a remark after each count that was taken on other rows than this page's."""
    marked: dict[str | None, str] = {
        text: f"{text} ({OUTDATED})" for text in outdated_texts(facts.unpivoted or facts.profile, facts.map)
    }
    if not marked:
        return facts.map
    source_map = facts.map.model_copy(deep=True)
    for column in source_map.columns:
        column.reason = marked.get(column.reason, column.reason)
    for rule in source_map.row_filters:
        rule.reason = marked.get(rule.reason, rule.reason)
    for deviation in source_map.defaults.deviations:
        deviation.fact = marked.get(deviation.fact, deviation.fact)
    return source_map


def _defaults(source_map: SourceMap) -> str:
    deviated = {deviation.id for deviation in source_map.defaults.deviations}
    return md.table(
        ("Id", "Default", "Here"),
        (
            [default, md.text(text), "**see Deviations**" if default in deviated else "adopted"]
            for default, text in DEFAULTS.items()
        ),
    )


def _deviations(source_map: SourceMap) -> str:
    return md.table(
        ("Id", "What was done instead, and why", "Measured fact", "Columns"),
        (
            [
                *map(md.text, (deviation.id, deviation.reason, deviation.fact)),
                md.codes(column.source_name for column in source_map.columns if column.deviation_ref == deviation.id),
            ]
            for deviation in source_map.defaults.deviations
        ),
    )


def _unpivot(facts: ArtifactFacts) -> list[str]:
    if (unpivot := facts.map.unpivot) is None:
        return []
    words = unpivot.describe(md.code, limit=len(unpivot.columns))
    repeats = "The other columns are repeated on each of those rows, and every other rule runs on them."
    return [f"{words} {repeats}", *map(md.text, doubled_totals(facts.profile, unpivot))]


def _rows(source_map: SourceMap, outcome: Outcome | None) -> list[str]:
    dropping = [
        (lookup.id, f"it has no match in {md.code(lookup.table)}", lookup.reason)
        for lookup in source_map.lookups
        if lookup.unmatched == "drop"
    ]
    dropping += [(one.id, rules.FilterRule(one).describe(_MARKDOWN), one.reason) for one in source_map.row_filters]
    filters = md.table(
        ("Filter", "Drops a row when", "Why", "Rows matched", "By it alone"),
        (_filter(*rule, outcome) for rule in dropping),
    )
    if outcome is None:
        return [f"Source rows - dropped rows = silver rows: {PENDING}", filters or "No filter drops rows."]
    overlaps = sum(effect.matched for effect in outcome.filters) > outcome.dropped_rows
    return [
        f"{outcome.unpivot.arithmetic}." if outcome.unpivot else "",
        f"{counted(outcome.mapped_rows, 'unpivoted row' if outcome.unpivot else 'source row')}"
        f" - {outcome.dropped_rows:,} dropped"
        f" = {counted(outcome.silver_rows, 'silver row')}.",
        filters or "No filter drops rows.",
        "A row that several filters match is dropped, and counted, once." if overlaps else "",
    ]


def _filter(filter_id: str, when: str, reason: str | None, outcome: Outcome | None) -> list[str]:
    effect = next((effect for effect in outcome.filters if effect.id == filter_id), None) if outcome else None
    counts = (effect.matched, effect.only_this) if effect and effect.was_tried else (None, None)
    return [md.text(filter_id), when, md.text(reason), *map(md.number, counts)]


def _kept(column: Column, outcome: Outcome | None) -> list[str]:
    return [
        md.code(column.source_name) + (" (personal)" if column.pii else ""),
        md.code(column.rename_to) if column.rename_to else "",
        md.text(column.silver_type),
        rules.CleaningRule(column).describe(_MARKDOWN),
        _effect(column.rename_to or "", outcome),
        _PLACES.get(column.gold_placement) or md.code(column.gold_placement.removeprefix("dim:")),
    ]


def _derived(column: DerivedColumn, source_map: SourceMap, outcome: Outcome | None) -> list[str]:
    source = f" (from {md.text(column.mapping_source)})" if column.mapping_source else ""
    rule = rules.derived_rule(column, source_map).describe(_MARKDOWN) + source
    return [md.code(column.name), md.text(column.type), rule, _effect(column.name, outcome)]


def _effect(silver_name: str, outcome: Outcome | None) -> str:
    if outcome is None:
        return "pending"
    if silver_name in outcome.flags:
        return f"{outcome.flags[silver_name]:,} true"
    effect = outcome.columns.get(silver_name)
    if effect is None:
        return ""
    counts = {"NULL": effect.nulls, "filled": effect.filled, "remapped": effect.remapped, "unmapped": effect.unmapped}
    counts["rounded"] = effect.rounded
    return ", ".join(f"{rows:,} {what}" for what, rows in counts.items() if rows) or "no NULL"


def _value_maps(source_map: SourceMap) -> str:
    maps = [(column.rename_to or column.source_name, column.value_map) for column in source_map.kept]
    maps += [(column.name, column.value_map) for column in source_map.derived_columns]
    rows = ([md.code(name), md.code(remap.old), md.code(remap.new)] for name, remaps in maps for remap in remaps)
    return md.table(("Silver", "From", "To"), rows)


def _star(source_map: SourceMap) -> str:
    star, rows = source_map.gold_star, []
    if fact := star.fact:
        holds = {"measures": fact.measures, "also": star.degenerate_dimensions}
        content = "; ".join(f"{what} {md.codes(names)}" for what, names in holds.items() if names)
        rows.append([md.code(fact.name), md.codes(fact.key_names), content])
    for dimension in star.dimensions:
        choice = f"; a member with several values keeps the {dimension.fan_out}" if dimension.fan_out else ""
        if shared := source_map.lookup_named(dimension.lookup):
            choice += f"; shared: the map of {md.code(shared.table)} builds it, with all its members"
        rows.append(
            [md.code(dimension.name), md.code(dimension.surrogate_key), md.codes(dimension.attributes) + choice]
        )
    if calendar := star.date_dimension:
        rows.append([md.code(calendar.name), md.code(calendar.surrogate_key), "a generated calendar of every day"])
    return md.table(("Table", "Key", "Holds"), rows)


def _decisions(facts: ArtifactFacts) -> str:
    ordered = sorted(facts.decisions, key=_group_key)
    in_step = Counter(decision.step for decision in ordered)
    # Where no decision has a method the table has no column for it, so that such a map keeps its digest.
    has_methods = any(decision.method for decision in ordered)
    rows = []
    for (step, on, by, method, why), group in groupby(ordered, _group_key):
        how = [describe_method(method)] if has_methods else []
        # A map with no lookups does not name them, so that it keeps its digest.
        title = "Row filters" if step == FixStep.FILTERS and not facts.map.lookups else STEPS[step - 1].title
        rows.append([f"{step}. {title}", _about([*group], in_step[step]), md.text(by), str(on), *how, md.text(why)])
    return md.table(("Step", "About", "By", "On", *(["How"] if has_methods else []), "Why"), rows)


def _group_key(decision: DecisionRecord) -> tuple[int, date, str, str, str]:
    return decision.step, decision.on, decision.by, decision.method, decision.reason


def _about(group: list[DecisionRecord], in_step: int) -> str:
    columns = [decision.subject for decision in group if decision.subject]
    if len(group) == in_step and (len(group) > 1 or not columns):
        return "the whole step"
    return md.codes(columns) or "the rest of the step"
