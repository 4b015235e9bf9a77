"""Small changes to facts, and what the desk then finds."""

from dataclasses import replace
from datetime import UTC, datetime

from seshat_engine.changes.packet import build_packet

NOW = datetime(2026, 4, 2, 9, tzinfo=UTC)
TODAY = NOW.date()
CANDIDATE = "candidate_for_authorized_change_review"


def changed(record, **fields):
    return record.model_copy(update=fields)


def saying(facts, **answers):
    return replace(facts, answers=changed(facts.answers, **answers))


def showing(facts, **evidence):
    return replace(facts, evidence=changed(facts.evidence, **evidence))


def gaps(facts):
    return {finding.kind for finding in build_packet(facts, NOW).gaps}
