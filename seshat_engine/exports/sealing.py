"""Freezes what people sign: the map, the answers, the counts and the five artifacts, with the gate OPEN."""

import json
from collections.abc import Sequence
from typing import Any

from seshat_engine.bundle import Bundle, DecisionRecord, Pin, Provenance, QuestionRecord, RenameRecord, SealedBundle
from seshat_engine.exports import layout
from seshat_engine.exports.artifacts import assumptions, reconciliation, source_profile
from seshat_engine.exports.artifacts import questions as questions_file
from seshat_engine.exports.artifacts import source_map as map_file
from seshat_engine.exports.artifacts.facts import ArtifactFacts
from seshat_engine.fingerprints import canonical_json
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Outcome
from seshat_engine.markup.escaping import without_passwords
from seshat_engine.profile.model import Profile


def seal(
    *,
    provenance: Provenance,
    source_map: SourceMap,
    profile: Profile,
    unpivoted: Profile | None = None,
    outcome: Outcome | None,
    questions: Sequence[QuestionRecord],
    decisions: Sequence[DecisionRecord],
    pins: Sequence[Pin] = (),
    renames: Sequence[RenameRecord] = (),
) -> SealedBundle:
    facts = ArtifactFacts(
        provenance=provenance,
        map=_canonical_map(source_map, provenance.table_id),
        profile=_counts_only(profile, source_map),
        unpivoted=unpivoted and _counts_only(unpivoted, source_map),
        outcome=Outcome.model_validate(_with_sorted_keys(outcome.to_plain())) if outcome else None,
        decisions=[made.model_copy(update={"reason": without_passwords(made.reason)}) for made in decisions],
        pins=pins,
    )
    asked = [asked.model_copy(update={"resolution": without_passwords(asked.resolution)}) for asked in questions]
    files = {
        layout.PROFILE: source_profile.render(facts),
        layout.MAP: map_file.render(facts.map),
        layout.ASSUMPTIONS: assumptions.render(facts),
        layout.QUESTIONS: questions_file.render(provenance.table_id, asked),
        layout.RECONCILIATION: reconciliation.render(facts),
    }
    return SealedBundle.of(
        Bundle(
            format=2 if source_map.lookups else 1,
            lookups=list(pins),
            renames=list(renames),
            provenance=provenance,
            map=facts.map.to_plain(),
            questions=asked,
            decisions=[*facts.decisions],
            profile=facts.profile.to_plain(),
            unpivoted=facts.unpivoted.to_plain() if facts.unpivoted else None,
            outcome=facts.outcome.to_plain() if facts.outcome else None,
            files=files,
        )
    )


def _canonical_map(source_map: SourceMap, table_id: str) -> SourceMap:
    plain = _with_sorted_keys(source_map.to_plain())
    meta = {key: value for key, value in plain["meta"].items() if key not in map_file.REVIEWER_FIELDS}
    # The kit builds `silver.<meta.table_id>`, so an approval must not speak for another table.
    return SourceMap.from_plain(plain | {"meta": meta | {"table_id": table_id}})


def _counts_only(profile: Profile, source_map: SourceMap) -> Profile:
    flagged = {column.source_name for column in source_map.columns if column.is_flagged}
    flagged |= {name for name, column in source_map.by_landed().items() if column.is_flagged}
    plain = _with_sorted_keys(profile.with_values({}, masked=flagged).to_plain())
    for candidate in plain["returns_candidates"]:
        candidate["markers"] = []  # words from the rows; the map names those that were chosen
    return Profile.model_validate(plain)


def _with_sorted_keys(plain: dict[str, Any]) -> dict[str, Any]:
    """Storage may reorder keys, and the files must not depend on that."""
    return dict(json.loads(canonical_json(plain)))
