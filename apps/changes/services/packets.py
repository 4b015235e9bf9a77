"""Issuing a packet, and its one review."""

from typing import Literal

from django.db.models import QuerySet
from django.utils import timezone

from apps.accounts.models import User
from apps.audit import services as audit
from apps.changes.desk import Desk
from apps.changes.models import IssuedPacket, PacketVerdict
from apps.changes.people import EDITOR_ROLES, name_of, require_named
from apps.core.errors import Conflict, Invalid
from seshat_engine.changes.packet import build_packet, review_packet, stale_reasons
from seshat_engine.changes.render import as_json


def packets_of(table_id: str) -> QuerySet[IssuedPacket]:
    issued = IssuedPacket.objects.filter(submission__table_id=table_id)
    related = issued.select_related("submission__revision", "issued_by", "verdict")
    return related.defer("text", "submission__bundle_text", "submission__revision__document")


def why_stale(issued: IssuedPacket, desk: Desk | None) -> list[str]:
    if desk is None:
        return ["The approval of the map was revoked."]
    return stale_reasons(issued.packet, desk.facts, timezone.now())


def issue(desk: Desk, *, actor: User) -> IssuedPacket:
    """Issues a packet, or returns the last one if that is still current and can yet be approved."""
    actor.require(*EDITOR_ROLES, to="issue a packet")
    last = packets_of(desk.table.pk).last()
    is_no_better = last and (last.issued_by == actor or not last.is_issued_by_approver)
    if last and is_no_better and last.review is None and not why_stale(last, desk):
        return last
    packet = build_packet(desk.facts, timezone.now())
    issued = IssuedPacket.objects.create(
        submission=desk.build.submission, text=as_json(packet), recommendation=packet.recommendation, issued_by=actor
    )
    details = {"packet": packet.id, "hash": packet.hash, "recommendation": packet.recommendation}
    audit.record("packet.issued", actor=actor, subject=desk.table, **details)
    return issued


def review(
    desk: Desk, issued: IssuedPacket, verdict: Literal["approved", "returned"], comment: str, *, actor: User
) -> None:
    packet = issued.packet
    require_named(actor, packet.approver, to="review this packet")
    if PacketVerdict.objects.filter(packet=issued).exists():
        raise Conflict("This packet has its review. Have a new one issued.")
    if verdict == "approved" and issued.issued_by == actor:
        raise Invalid("You issued this packet, so you cannot approve it. Have someone else issue one.")
    if verdict == "returned" and not comment.strip():
        raise Invalid("Say why you return it.")
    given = review_packet(packet, desk.facts, timezone.now(), name_of(actor), verdict, comment)
    PacketVerdict.objects.create(packet=issued, content=given.to_plain(), reviewer=actor)
    audit.record(f"packet.{verdict}", actor=actor, subject=desk.table, packet=packet.id, hash=packet.hash)
