"""Small changes to a dossier, and what the desk then finds."""

from dataclasses import replace
from datetime import UTC, datetime

from seshat_engine.changes.packet import build_packet

NOW = datetime(2026, 4, 2, 9, tzinfo=UTC)
TODAY = NOW.date()
CANDIDATE = "candidate_for_authorized_change_review"


def changed(record, **fields):
    return record.model_copy(update=fields)


def saying(dossier, **answers):
    return replace(dossier, answers=changed(dossier.answers, **answers))


def showing(dossier, **evidence):
    return replace(dossier, evidence=changed(dossier.evidence, **evidence))


def gaps(dossier):
    return {finding.kind for finding in build_packet(dossier, NOW).gaps}
