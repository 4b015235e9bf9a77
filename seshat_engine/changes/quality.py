"""Seven measures of quality, each with what it counted and what it cannot see."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Literal

from pydantic import Field

from seshat_engine.changes.conformance import Conformance, PassCount
from seshat_engine.changes.findings import PacketFinding, gap
from seshat_engine.changes.form_records import FormRecord, form_field, is_blank
from seshat_engine.changes.totals import CitedReconciliation
from seshat_engine.record import Record
from seshat_engine.sql.blueprint import Blueprint

Dimension = Literal["completeness", "validity", "uniqueness", "consistency", "freshness", "accuracy_proxy", "integrity"]

_VERSION = 1  # raise it when a measure is counted another way
# Population, exclusions, blind spots.
_WORDS: dict[Dimension, tuple[str, str, str]] = {
    "completeness": ("Cells of required fields", "Fields that may be blank", "Rows that never arrived"),
    "validity": ("Cells that hold a value", "Blank cells", "A value that is allowed but wrong"),
    "uniqueness": ("Source rows, by the contract's key", "Copies that the contract allows", "One event under two keys"),
    "consistency": (
        "Dimension members, with one value per attribute",
        "Filtered rows",
        "Disagreement with other tables",
    ),
    "freshness": ("The delivery, by its newest day", "Rows with no date", "A missing day before the newest"),
    "accuracy_proxy": (
        "Rows in which a measured identity holds",
        "Rows with a blank term",
        "Terms that are wrong together",
    ),
    "integrity": (
        "References from the fact to a dimension, of which those to the unknown member fail",
        "Filtered rows",
        "A reference to the wrong member",
    ),
}
_WITH_LOOKUPS = (
    "References to a dimension or a looked-up table, of which those to the unknown member or with no match fail",
    "Filtered rows, but for those that a lookup drops",
    "A reference to the wrong member or row",
)
_BY_TOTALS = ("Reconciled totals that agree", "Whatever has no control total", "Errors that cancel out")


class Threshold(FormRecord):
    dimension: Dimension = Field(title="Measure")
    minimum: Decimal = form_field("Least share that passes, in percent", None, Decimal(100), ge=0, le=100)
    owner: str = form_field("Owner of the threshold")
    not_applicable: str = form_field("Why it does not apply", "It counts only where there is nothing to measure.")


class QualityEvidence(Record):
    dimension: Dimension
    query_version: str
    population: str
    exclusions: str
    blind_spots: str
    window: str
    passing: int
    denominator: int
    threshold: Threshold | None
    result: Literal["passed", "failed", "empty", "not_applicable", "no_threshold"]


def quality_evidence(
    blueprint: Blueprint, tested: Conformance, reconciled: CitedReconciliation | None, thresholds: Sequence[Threshold]
) -> list[QualityEvidence]:
    """Measures each dimension of quality. If one has two thresholds, the later counts."""
    outcome, identities, words = blueprint.outcome, blueprint.profile.identities, dict(_WORDS)
    dimensions = outcome.dimensions.values()
    members, references = sum(one.members for one in dimensions), outcome.silver_rows * len(dimensions)
    accuracy = PassCount(
        passing=sum(one.rows_holding for one in identities), of=sum(one.rows_tested for one in identities)
    )
    if not identities and reconciled:
        accuracy = PassCount(passing=sum(one.agrees for one in reconciled.controls), of=len(reconciled.controls))
        words["accuracy_proxy"] = _BY_TOTALS
    references += sum(one.matched + one.unmatched for one in outcome.lookups)
    dangling = sum(one.unknown_rows for one in dimensions) + sum(one.unmatched for one in outcome.lookups)
    words |= {"integrity": _WITH_LOOKUPS} if outcome.lookups else {}
    counts: dict[Dimension, PassCount] = {
        "completeness": tested.filled,
        "validity": tested.valid,
        "uniqueness": tested.unique,
        "consistency": PassCount(passing=members - sum(one.fan_out_members for one in dimensions), of=members),
        "freshness": tested.fresh,
        "accuracy_proxy": accuracy,
        "integrity": PassCount(passing=references - dangling, of=references),
    }
    limits = {one.dimension: one for one in thresholds}
    return [
        QualityEvidence(
            dimension=name,
            query_version=f"{name}/{_VERSION}",
            population=words[name][0],
            exclusions=words[name][1],
            blind_spots=words[name][2],
            window=f"{tested.first_day} to {tested.last_day}" if tested.last_day else "The whole snapshot",
            passing=count.passing,
            denominator=count.of,
            threshold=limits.get(name),
            result=_result(count, limits.get(name)),
        )
        for name, count in counts.items()
    ]


def quality_gaps(evidence: Sequence[QualityEvidence]) -> Iterator[PacketFinding]:
    for one in evidence:
        name = one.dimension.replace("_", " ").capitalize()
        if one.result == "failed" and one.threshold:
            message = (
                f"{name} is below its threshold of {one.threshold.minimum.normalize():f}%: {one.passing:,} of "
                f"{one.denominator:,} pass. It counts {one.population[0].lower()}{one.population[1:]}."
            )
            yield gap("quality_failed", "quality_reviewer", message, one.dimension)
        elif one.result == "empty":
            message = f"{name} had nothing to measure, which is no pass. Say why, if it does not apply."
            yield gap("empty_population", "quality_reviewer", message, one.dimension)
    if unowned := [one.dimension.replace("_", " ") for one in evidence if one.result == "no_threshold"]:
        yield gap("evidence_missing", "quality_reviewer", f"No threshold with an owner for: {', '.join(unowned)}.")


def _result(
    count: PassCount, limit: Threshold | None
) -> Literal["passed", "failed", "empty", "not_applicable", "no_threshold"]:
    if limit is None or is_blank(limit.owner):
        return "no_threshold" if count.of else "empty"
    if not count.of:
        return "empty" if is_blank(limit.not_applicable) else "not_applicable"
    return "passed" if count.passing * 100 >= limit.minimum * count.of else "failed"
