"""For each gap, the page on which it is closed."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils.http import urlencode

from apps.accounts.models import User
from apps.changes.people import is_named
from apps.changes.topics import TOPICS
from apps.engine.changes.blocks import words
from apps.engine.changes.findings import Finding
from apps.engine.changes.packet import Packet

_PAGES = {
    "changes:contract": "Source contract",
    "changes:signatures": "Signatures",
    "changes:incidents": "Incidents",
    "builds:overview": "Build",
    "review:page": "Review of the map",
}
# A topic or a page. The first of these three to know the finding decides.
_BY_KIND = {
    "column_removed": "rulings",
    "classification_missing": "handling",
    "privacy_gap": "classes",
    "orphan_field": "consumers",
    "test_not_approved": "changes:signatures",
    "quality_unmeasured": "changes:contract",
    "area_missing": "areas",
    "reconciliation_unexplained": "changes:signatures",
    "reconciliation_pending": "changes:signatures",
    "open_incident": "changes:incidents",
    "query_blocked": "pasted",
    "acknowledgment_missing": "changes:signatures",
}
_BY_PART_AND_ROLE = {(2, "platform_owner"): "scope", (5, "transformation_owner"): "review:page"}
_BY_PART_AND_ROLE |= {(12, "cost_owner"): "ceiling"}
_BY_PART = {
    2: "candidate",
    3: "people",
    4: "changes:contract",
    5: "changes:contract",
    6: "roles",
    7: "edges",
    8: "builds:overview",
    9: "totals",
    10: "thresholds",
    11: "matters",
    12: "pasted",
    13: "consumers",
    14: "migration",
    15: "rollback",
    16: "changes:signatures",
    19: "request",
}


@dataclass(frozen=True)
class Gap:
    finding: Finding
    title: str  # of the page that closes it
    path: str
    is_yours: bool

    @property
    def role(self) -> str:
        return words(self.finding.role)

    @property
    def url(self) -> str:
        return (
            f"{self.path}?{urlencode({'to': self.finding.subject})}"
            if self.finding.kind == "lineage_gap"
            else self.path
        )


def gaps_of(packet: Packet, person: User) -> list[Gap]:
    gaps = []
    for finding in packet.gaps:
        place = _place(finding, packet)
        if place in TOPICS:
            title, path = TOPICS[place].title, reverse("changes:topic", args=[packet.table_id, place])
        else:
            title, path = _PAGES[place], reverse(place, args=[packet.table_id])
        gaps.append(Gap(finding, title, path, is_named(person, finding.person)))
    return gaps


def _place(finding: Finding, packet: Packet) -> str:
    if finding.kind == "unowned_dataset":
        if finding.subject.startswith("consumer."):
            return "consumers"
        return "people" if any(one.part == 3 for one in packet.gaps) else "edges"
    by_role = _BY_PART_AND_ROLE.get((finding.part, finding.role))
    return _BY_KIND.get(finding.kind) or by_role or _BY_PART[finding.part]
