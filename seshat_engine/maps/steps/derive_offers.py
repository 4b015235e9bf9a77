"""What step 6 offers from the profile: marks of returns, spellings to unify, fills, and a line's amount."""

from dataclasses import dataclass

from seshat_engine.maps import formulas, rules
from seshat_engine.maps.document import Condition, SourceMap, Term
from seshat_engine.maps.naming import unique_name
from seshat_engine.maps.profile_facts import identity_fact, of_rows, unknown_rows
from seshat_engine.maps.steps import filters
from seshat_engine.maps.types import is_number_type, parse_type
from seshat_engine.plurals import counted
from seshat_engine.profile.model import Profile, ReturnsCandidate, ValueCount
from seshat_engine.profile.vocabulary import PRICE


@dataclass(frozen=True)
class ReturnsOffer:
    condition: Condition
    label: str
    fact: str


@dataclass(frozen=True)
class SpellingOffer:
    column: str
    spellings: list[ValueCount]  # the commonest first
    remaps: dict[str, str]  # each other spelling to the commonest


@dataclass(frozen=True)
class FillOffer:
    column: str
    term: Term
    label: str
    fact: str


@dataclass(frozen=True)
class AmountOffer:
    name: str
    formula: str
    silver_type: str


def amount_offer(profile: Profile, source_map: SourceMap) -> AmountOffer | None:
    """Offers quantity * price for a fact that has one of each, and no money measure."""
    fact = source_map.gold_star.fact
    if fact is None or fact.additive_money_measures or any(one.formula for one in source_map.derived_columns):
        return None
    numbers = [c for c in source_map.kept if is_number_type(c.silver_type) and c.source_name in profile.by_name]
    quantities = [c for c in numbers if profile.by_name[c.source_name].role == "quantity"]
    prices = [c for c in numbers if c not in quantities and not PRICE.isdisjoint((c.rename_to or "").split("_"))]
    if len(quantities) != 1 or len(prices) != 1:
        return None
    scale = sum(kind.scale for column in quantities + prices if (kind := parse_type(column.silver_type)))
    name = unique_name("line_amount", source_map.taken_silver_names)
    return AmountOffer(name, f"{quantities[0].rename_to} * {prices[0].rename_to}", f"numeric({16 + scale},{scale})")


def returns_offers(profile: Profile) -> list[ReturnsOffer]:
    return [_returns_offer(profile, candidate) for candidate in profile.returns_candidates]


def spelling_offers(profile: Profile, source_map: SourceMap) -> list[SpellingOffer]:
    """Offers the clusters of spellings that are not yet unified. A masked column has no `values`, so it gets none."""
    offered = []
    for column in source_map.kept:
        stats, done = profile.by_name.get(column.source_name), {remap.old for remap in column.value_map}
        for cluster in stats.values.spellings if stats and stats.values and column.silver_type == "text" else ():
            if len(left := [one.value for one in cluster if one.value not in done]) > 1:
                offered.append(SpellingOffer(column.source_name, cluster, dict.fromkeys(left[1:], left[0])))
    return offered


def fill_offers(profile: Profile, source_map: SourceMap) -> list[FillOffer]:
    """Offers, for each number with missing values, a measured identity that can compute at least one of them."""
    numbers = {column.source_name: column for column in source_map.kept if is_number_type(column.silver_type)}
    offered: dict[str, FillOffer] = {}
    for identity in profile.identities:
        if not numbers.keys() >= set(identity.columns):
            continue
        for name, alone in zip(identity.columns, identity.lone_gaps, strict=False):
            gaps = unknown_rows(profile.by_name[name])
            if gaps and alone and numbers[name].fill_from is None:
                term = formulas.solve(identity, name)
                missing = f"{name} is missing in {of_rows(profile, gaps)}"
                fact = f"{missing}, and {min(alone, gaps):,} of those have the rest. {identity_fact(identity)}"
                offered.setdefault(name, FillOffer(name, term, f"{name} = {rules.describe_term(term)}", fact))
    return list(offered.values())


def _returns_offer(profile: Profile, candidate: ReturnsCandidate) -> ReturnsOffer:
    markers = candidate.markers if candidate.test == "one_of" else candidate.markers[:1]
    test = filters.condition(candidate.column, candidate.test, markers)
    fact = f"It marks {of_rows(profile, candidate.rows)}."
    if candidate.sign_column:
        fact += (
            f" {candidate.sign_column} is negative in {counted(candidate.negative_not_marked, 'unmarked row')},"
            f" and not negative in {counted(candidate.marked_not_negative, 'marked row')}."
        )
    return ReturnsOffer(test, rules.describe_condition(test), fact)
