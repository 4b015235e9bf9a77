"""`reconciliation-report.md`: what silver and gold must show once they are built."""

from seshat_engine.exports.artifacts import lookups
from seshat_engine.exports.artifacts.facts import ArtifactFacts
from seshat_engine.exports.artifacts.shared_dimensions import bare_name
from seshat_engine.markup import markdown as md
from seshat_engine.plurals import counted
from seshat_engine.profile.model import PENDING

_CHECKS = ("Check", "Expected", "Observed")
_NOT_OBSERVED = "pending"


def render(facts: ArtifactFacts) -> str:
    return md.page(
        "Reconciliation report",
        facts.table_id,
        "Not run yet: silver and gold are built after approval. The expected values come from "
        + ("running the map on every row of the snapshot." if facts.outcome else "a dry run, which has not been made."),
        "They will change once the blockers in [assumptions.md](assumptions.md) are mended."
        if facts.outcome and facts.outcome.blockers
        else "",
        md.section("1. Key uniqueness", *_key(facts)),
        md.section("2. Date coverage", _dates(facts)),
        md.section("3. Orphan foreign keys", _orphans(facts)),
        md.section("4. Measure totals per layer", _totals(facts)),
        md.section("5. Lookups", lookups.expected(facts, _NOT_OBSERVED)),
        md.section("Verdict", "Pending. The build is done when every observed value equals the expected one."),
        md.section("Kit commands that do not apply", md.bullets(_kit_limits(facts))),
    )


def _key(facts: ArtifactFacts) -> list[str]:
    key = facts.outcome.key if facts.outcome else None
    rows = facts.silver_rows
    checks = {
        f"Rows in {md.code(f'silver.{facts.table_id}')}": rows,
        "Distinct keys": rows - key.surplus_rows if key and rows is not None else None,
        "Rows with a NULL in the key": key.missing if key else None,
    }
    if fact := facts.map.gold_star.fact:
        checks[f"Rows in {md.code(fact.name)}"] = rows
    return [
        f"Key: {md.codes(facts.map.meta.primary_key) or 'not chosen yet'}",
        f"The source is unpivoted: {facts.outcome.unpivot.arithmetic}."
        if facts.outcome and facts.outcome.unpivot
        else "",
        md.table(_CHECKS, ([check, md.number(expected), _NOT_OBSERVED] for check, expected in checks.items())),
    ]


def _dates(facts: ArtifactFacts) -> str:
    calendar = facts.map.gold_star.date_dimension
    if calendar is None:
        return "Does not apply: the map has no date dimension."
    span = facts.outcome.date_span if facts.outcome else None
    days = f"{span[0]} to {span[1]}, {counted((span[1] - span[0]).days + 1, 'day')}" if span else PENDING
    checks = {f"{md.code(calendar.name)} covers at least": days, "Fact dates outside the calendar": "0"}
    return md.table(_CHECKS, ([check, expected, _NOT_OBSERVED] for check, expected in checks.items()))


def _orphans(facts: ArtifactFacts) -> str:
    effects = {bare_name(name): effect for name, effect in facts.outcome.dimensions.items()} if facts.outcome else {}
    rows = []
    for dimension in facts.map.gold_star.dimensions:
        effect = effects.get(bare_name(dimension.name))
        counts = (effect.members, effect.unknown_rows) if effect else (None, None)
        members, unknown = map(md.number, counts)
        if dimension.lookup and effect:  # the dry run counts those that this table's rows use
            members = f"at least {members}"
        rows.append([md.code(dimension.name), members, unknown, "0", _NOT_OBSERVED])
    header = ("Dimension", "Members besides -1", "Rows with the key -1", "Orphans expected", "Observed")
    return md.table(header, rows) or "Does not apply: the map has no dimension besides a calendar."


def _totals(facts: ArtifactFacts) -> str:
    fact, outcome = facts.map.gold_star.fact, facts.outcome
    rows = []
    for measure in fact.measures if fact else []:
        amounts = [PENDING] * 4
        if outcome and measure in outcome.sums:
            layers = outcome.sums_before, outcome.sums_dropped, outcome.sums_filled, outcome.sums
            amounts = [md.number(sums[measure]) if measure in sums else "" for sums in layers]
        rows.append([md.code(measure), *amounts, _NOT_OBSERVED, _NOT_OBSERVED])
    header = ("Measure", "All source rows", "Less dropped", "Plus filled", "Expected", "In silver", "In gold")
    return md.table(header, rows) or "Does not apply: the map has no measure."


def _kit_limits(facts: ArtifactFacts) -> list[str]:
    star, profile, limits = facts.map.gold_star, facts.profile, []
    if star.fact is None:
        limits.append("`seshat validate` and `seshat dbt scaffold` need a fact table, and this map has none.")
    elif star.date_dimension is None:
        limits.append("`seshat validate` and `seshat dbt scaffold` need a date dimension, and this map has none.")
    if not profile.is_measured:
        limits.append("`seshat drift` needs a measured profile to compare with.")
    elif any(not (c.name.isascii() and c.name.isidentifier()) or c.landed_type == "json" for c in profile.columns):
        limits.append(
            "`seshat profile` and `seshat drift` cannot read a table that has a `json` column, "
            "or a column name with anything but letters, digits and underscores."
        )
    return limits
