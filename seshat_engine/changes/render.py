"""A packet as Markdown, JSON or a few lines for a terminal. Each leads with the gaps."""

import json
from collections.abc import Sequence

from seshat_engine.changes.blocks import Block, PacketPart
from seshat_engine.changes.findings import PacketFinding
from seshat_engine.changes.labels import words
from seshat_engine.changes.packet import Packet, PacketReview
from seshat_engine.markup import markdown as md

NO_EVIDENCE = "There is no evidence for this part. That counts as a gap."


def who_can_close(finding: PacketFinding) -> str:
    return f"{finding.person or 'Nobody is named'} ({words(finding.role)})"


def as_json(packet: Packet) -> str:
    return json.dumps(packet.to_plain(), indent=2, ensure_ascii=False) + "\n"


def as_markdown(packet: Packet, review: PacketReview | None = None, stale: Sequence[str] = (), caveat: str = "") -> str:
    lead = [f"Recommendation: {md.code(packet.recommendation)}", f"Hash: {md.code(packet.hash)}"]
    if stale:
        lead.insert(0, f"**This packet is stale.** {md.text(' '.join(stale))}")
    if review and review.packet_hash == packet.hash:
        by = f"Review: {review.verdict} by {md.text(review.by)} on {review.at:%Y-%m-%d}."
        lead.append(" ".join(filter(None, [by, caveat, md.text(review.comment)])))
    rows = ([str(one.part), one.effect, md.text(one.message), md.text(who_can_close(one))] for one in packet.gaps)
    gaps = md.table(("Part", "Effect", "Gap", "Who can close it"), rows)
    blocks = [md.bullets(lead), *packet.statements, md.section("Gaps", gaps or "None.")]
    blocks += [md.section("In brief", _block(packet.summary)), *map(_part, packet.parts)]
    return md.section(packet.title, *blocks, level=1) + "\n"


def as_text(packet: Packet) -> str:
    lines = [packet.title, f"{packet.id}, valid until {packet.expires_at:%Y-%m-%d}", "", "Gaps, and who can close each"]
    for finding in packet.gaps:
        lines += [f"  {finding.kind}: {finding.message}", f"      {who_can_close(finding)}"]
    lines += ["", "Changes and notes"]
    lines += [f"  {one.kind}: {one.message}" for one in packet.findings if one.effect == "note"]
    lines += ["", f"Recommendation: {packet.recommendation}", f"Terminal state: {packet.terminal_state}", ""]
    return "\n".join([*lines, *packet.statements]) + "\n"


def _part(part: PacketPart) -> str:
    gaps = (f"**Gap:** {md.text(message)}" for message in part.gaps)
    return md.section(
        f"{part.number}. {part.title}", *gaps, *(map(_block, part.blocks) if part.blocks else [NO_EVIDENCE])
    )


def _block(block: Block) -> str:
    rows = [[md.text(cell) for cell in row] for row in block.rows]
    body = (
        md.table(block.header, rows) if block.header else md.bullets(f"**{label}:** {value}" for label, value in rows)
    )
    return md.section(md.text(block.caption), body, level=3) if block.caption else body
