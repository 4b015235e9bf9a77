"""The sixteen cleaning defaults, and where a map departs from them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from seshat_engine.maps import profile_facts, rules
from seshat_engine.maps.document import RETURN_FLAG, Column, Deviation, SourceMap
from seshat_engine.maps.naming import bare
from seshat_engine.maps.redundancy import Redundancy, redundancies
from seshat_engine.maps.star.fan_out import fan_outs
from seshat_engine.maps.types import is_day_type, is_number_type
from seshat_engine.plurals import counted
from seshat_engine.profile.model import PENDING, SENSITIVE, ColumnProfile, Profile
from seshat_engine.profile.renaming import renamed_profile, reworded

DEFAULTS = {
    "RC1": "Work at the finest grain that the source has, and settle it before columns go.",
    "RC2": "Prove the key twice: on the raw rows, and after cleaning.",
    "RC3": "Drop a column that is empty, constant, a near copy of another, or the code of a label that stays.",
    "RC4": "Settle personal data early, and drop it.",
    "RC5": "Treat an empty text as missing, and store NULL.",
    "RC6": "Leave what is unknown as NULL.",
    "RC7": "Use exact numbers for money and quantity, dates for days, and text for codes.",
    "RC8": "Keep returns, and flag them from the column that states the kind of transaction, never from a sign.",
    "RC9": "Keep each money measure that the others do not give.",
    "RC10": "Spell each category one way.",
    "RC11": "Group values only by a table that an analyst supplies; the rest become UNMAPPED.",
    "RC12": "Store a hierarchy as flat columns, so that a child may have several parents.",
    "RC13": "Build silver as a table, by a numbered migration that can be run again and is one transaction.",
    "RC14": "Build gold as one fact and flat dimensions, each with a surrogate key and a -1 member.",
    "RC15": "Generate the calendar, with no day left out.",
    "RC16": "Call a build done only when its totals agree from source to report and no key is an orphan.",
}


@dataclass(frozen=True)
class Departure:
    id: str
    step: int
    column: str | None
    instead: str  # what the map does
    fact: str  # the measurement to cite


def departures(profile: Profile, source_map: SourceMap) -> list[Departure]:
    redundant, kept = redundancies(profile), {column.source_name for column in source_map.kept}
    found = [*_rule_departures(profile, source_map), *_star_departures(profile, source_map)]
    for column in source_map.columns:
        if (stats := profile.by_name.get(column.source_name)) is None:
            continue
        redundancy = redundant.get(column.source_name)
        if redundancy and redundancy.same_as and redundancy.same_as not in kept:
            redundancy = None
        found += _keep_departures(profile, source_map, column, redundancy)
        if column.is_kept:
            found += _cleaning_departures(profile, column, stats)
    return sorted(found, key=lambda departure: int(departure.id.removeprefix("RC")))


def record_deviations(profile: Profile, before: SourceMap | None, draft: SourceMap) -> None:
    """Updates the draft's deviations to match its rules. Text that a person wrote is kept while it still applies."""
    earlier = _generated_deviations(profile, before) if before else {}
    current = _generated_deviations(profile, draft)
    record = [entry for entry in draft.defaults.deviations if entry.id in current or entry.id not in earlier]
    for entry in record:
        if entry.id in current and entry.id in earlier:
            was, now = earlier[entry.id], current[entry.id]
            # A fact cited from an earlier profile stays until the departure itself changes.
            if entry.fact == was.fact or entry.reason == was.reason != now.reason:
                entry.fact = now.fact
            entry.reason = now.reason if entry.reason == was.reason else entry.reason
    recorded = {entry.id for entry in record}
    draft.defaults.deviations = record + [entry for entry in current.values() if entry.id not in recorded]
    draft.defaults.adopted = [default for default in DEFAULTS if default not in recorded | set(current)]
    for column in draft.columns:
        if column.is_kept and column.pii:
            column.deviation_ref = column.deviation_ref or "RC4"
        elif column.deviation_ref == "RC4":
            column.deviation_ref = None


def reword_deviations(profile: Profile, before: SourceMap, draft: SourceMap, names: Mapping[str, str]) -> None:
    """Puts the new source names into the draft's deviations. `profile` and `before` have the old ones."""
    was, now = _generated_deviations(profile, before), _generated_deviations(renamed_profile(profile, names), draft)
    for entry in draft.defaults.deviations:
        for key in ("reason", "fact") if entry.id in was and entry.id in now else ():
            text, old, new = (getattr(one, key) or "" for one in (entry, was[entry.id], now[entry.id]))
            if text == old:
                setattr(entry, key, new)
            # A fact from an earlier profile keeps its counts, unless a name is also one of the sentence's own words.
            elif key == "fact" and text and reworded(old, names) == new:
                entry.fact = reworded(text, names)


def _generated_deviations(profile: Profile, source_map: SourceMap) -> dict[str, Deviation]:
    grouped: dict[str, list[Departure]] = {}
    for departure in departures(profile, source_map):
        grouped.setdefault(departure.id, []).append(departure)
    return {
        default: Deviation(
            id=default,
            reason=" ".join(dict.fromkeys(departure.instead for departure in group)),
            fact=" ".join(dict.fromkeys(departure.fact for departure in group)),
            detail_in=f"mappings/{source_map.meta.table_id}/assumptions.md",
        )
        for default, group in grouped.items()
    }


def _keep_departures(
    profile: Profile, source_map: SourceMap, column: Column, redundancy: Redundancy | None
) -> Iterator[Departure]:
    name, stats = column.source_name, profile.by_name[column.source_name]
    shape = f"{name}: {profile_facts.shape_fact(profile, stats)}"
    if not column.is_kept:
        if stats.role == "money" and not redundancy and not column.pii:
            identity = next((one for one in profile.identities if name in one.columns), None)
            fact = profile_facts.identity_fact(identity) if identity else shape
            yield Departure("RC9", 1, name, f"The money column {name} is dropped.", fact)
        return
    if redundancy and column.rename_to not in source_map.meta.primary_key:
        yield Departure("RC3", 1, name, f"{name} is kept.", redundancy.fact)
    if column.pii or stats.pii in SENSITIVE:
        how = "as a keyed hash" if column.transform else "in clear" if column.pii else "as identifying nobody"
        yield Departure("RC4", 3, name, f"{name} is kept {how}, subject to governance's ruling.", shape)


def _cleaning_departures(profile: Profile, column: Column, stats: ColumnProfile) -> Iterator[Departure]:
    name = column.source_name
    if (policy := _describe_replacement(column)) is not None:
        step = 6 if column.fill_from else 4
        yield Departure("RC6", step, name, f"A missing {name} {policy}.", profile_facts.missing_fact(profile, stats))
    is_amount = stats.role in ("money", "quantity") and is_number_type(stats.proposed_type)
    is_typed = (is_amount or is_day_type(stats.proposed_type)) and not stats.ambiguous
    if is_typed and column.silver_type == "text" and not column.transform:
        fact = f"Every value of {name} fits {stats.proposed_type}."
        yield Departure("RC7", 4, name, f"{name} stays text.", fact)
    is_category = stats.role == "label" and column.silver_type == "text" and not column.transform
    if is_category and stats.case_variant_rows and not (column.letter_case or column.value_map):
        fact = f"{name} differs only by letter case in {profile_facts.of_rows(profile, stats.case_variant_rows)}."
        yield Departure("RC10", 6, name, f"{name} keeps its several spellings.", fact)


def _describe_replacement(column: Column) -> str | None:
    if column.fill_from:
        return f"is computed as {rules.describe_term(column.fill_from)}"
    policy, _ = column.missing_rule
    return {"sentinel": "becomes a sentinel", "fill": "is filled with a fixed value"}.get(policy)


def _rule_departures(profile: Profile, source_map: SourceMap) -> Iterator[Departure]:
    if source_map.generated("occurrence"):
        instead = "An occurrence number completes the key, which therefore cannot detect a double load."
        fact = f"{profile_facts.of_rows(profile, profile.duplicate_rows or 0)} repeat an earlier row in every column."
        yield Departure("RC2", 2, None, instead, fact)
    if profile.returns_candidates and not source_map.derived_named(RETURN_FLAG):
        candidate = profile.returns_candidates[0]
        fact = f"{candidate.column} has a mark of a return in {profile_facts.of_rows(profile, candidate.rows)}."
        yield Departure("RC8", 6, candidate.column, "Returns are not flagged.", fact)
    for derived in source_map.derived_columns:
        stats = profile.by_name.get(next(iter(rules.derived_rule(derived).inputs), ""))
        if stats and derived.mapping_source and derived.value_map and not derived.unmapped_default:
            instead = f"Values that {derived.name} does not list pass through."
            yield Departure("RC11", 6, stats.name, instead, f"{stats.name}: {profile_facts.shape_fact(profile, stats)}")


def _star_departures(profile: Profile, source_map: SourceMap) -> Iterator[Departure]:
    star, columns = source_map.gold_star, counted(profile.column_count, "column")
    if star.fact is None:
        amounts = sum(column.role in ("money", "quantity") for column in profile.columns)
        yield Departure("RC14", 4, None, "Gold has no fact.", f"Of {columns}, {amounts} hold money or a quantity.")
    if star.date_dimension is None or not star.date_dimension.contiguous:
        dates = sum(is_day_type(column.proposed_type) and not column.ambiguous for column in profile.columns)
        fact = f"Of {columns}, {dates} hold dates in one certain format." if profile.is_measured else PENDING
        yield Departure("RC15", 4, None, "Gold has no contiguous calendar.", fact)
    for dimension in star.dimensions:
        name, rows = bare(dimension.name), f"Measured on {profile_facts.of_rows(profile, profile.row_count or 0)}."
        if not dimension.has_unknown_member:
            yield Departure("RC14", 4, None, f"{name} has no -1 member.", rows)
        if dimension.fan_out:
            fact = " ".join(found.fact for found in fan_outs(profile, source_map) if found.dimension == name) or rows
            yield Departure("RC12", 4, None, f"Each member of {name} keeps only its {dimension.fan_out} value.", fact)
