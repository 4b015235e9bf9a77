"""`reconciliation-report.md`, filled in from a live run."""

from datetime import UTC

from seshat_engine.markup import markdown as md
from seshat_engine.markup.escaping import without_passwords
from seshat_engine.plurals import counted
from seshat_engine.sql.reconciliation.model import (
    CheckCode,
    GapAcceptance,
    GapExplanation,
    ReconciliationResult,
    Window,
    state_of,
)

_BALANCE = "In each window, source must equal accepted + rejected, and silver and gold must equal accepted."
_NO_ROWS = "Not applicable: there is no row to look at."
_VERDICTS = {
    "matched": "Every check agrees, with {tolerance}.",
    "unexplained": "There are gaps, and nobody has said why. The build is not done.",
    "explained_pending_approval": "One person has explained the gaps. The build is done once another accepts that.",
    "accepted_by_authority": "There are gaps. One person has explained why, and another has accepted it.",
}


def render_report(
    reconciliation: ReconciliationResult,
    explanation: GapExplanation | None = None,
    acceptance: GapAcceptance | None = None,
    *,
    warehouse: str = "",
    overruled: tuple[str, str] | None = None,
) -> str:
    """`overruled` is the state of a run that no longer counts, and the reason."""
    found, outcome = reconciliation, state_of(reconciliation, explanation, acceptance)
    state, verdict = overruled or (outcome, _VERDICTS[outcome].format(tolerance=found.tolerance_in_words))
    facts = [
        f"State: {md.code(state)}",
        f"Map: revision {found.revision}, digest {md.code(found.digest)}",
        f"Connection: {md.text(warehouse)}" if warehouse else "",
        f"Read in one snapshot at {found.read_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC: {md.codes(found.tables)}",
        f"Compared with {found.tolerance_in_words}. Rows, keys and whole numbers must be exact",
        f"Evidence hash: {md.code(found.evidence_hash)}",
    ]
    gaps = md.table(
        ("Check", "Window", "Gap"), ([gap.check, gap.window or "", md.text(gap.message)] for gap in found.gaps)
    )
    return md.page(
        "Reconciliation report",
        found.table_id,
        md.bullets(facts),
        md.section("1. Rows", _upload(found), _unpivot(found), _BALANCE, _rows(found) or _NO_ROWS, _lookups(found)),
        md.section("2. Keys and checksums", _differences(found), _counts(found, "keys", "checksums")),
        md.section("3. Date coverage", _counts(found, "calendar") or "Does not apply: the map has no calendar."),
        md.section("4. Orphan foreign keys", _counts(found, "orphans") or "Does not apply: the map has no dimension."),
        md.section("5. Measure totals per layer", _totals(found)),
        md.section("Not checked", md.bullets(map(md.text, found.limits))),
        md.section("Verdict", verdict, gaps, _people(explanation, acceptance) if found.gaps else ""),
    )


def _upload(found: ReconciliationResult) -> str:
    if found.upload_rows is None:
        return ""
    holds = "was not shown to hold" if found.has_gap_in("upload") else "holds"
    return f"Bronze {holds} {found.upload_in_words}: {counted(found.upload_rows)}, compared by count and checksum."


def _unpivot(found: ReconciliationResult) -> str:
    return f"{found.unpivot.arithmetic}. Source counts those rows." if found.unpivot else ""


def _rows(found: ReconciliationResult) -> str:
    def counts(window: Window) -> list[int | None]:
        return [window.source, window.accepted, window.rejected, window.silver, window.gold]

    rows = {window.label: counts(window) for window in found.windows}
    if len(rows) > 1:
        rows["Total"] = [None if None in column else sum(column) for column in zip(*rows.values(), strict=True)]
    header = ("Window", "Source", "Accepted", "Rejected", "Silver", "Gold")
    return md.table(header, ([label, *("" if n is None else md.number(n) for n in row)] for label, row in rows.items()))


def _lookups(found: ReconciliationResult) -> str:
    header = ("Lookup", "In", "Matched", "Unmatched", "Matched when approved", "Unmatched when approved")
    rows = []
    for one in found.lookups:
        counts = one.matched, one.unmatched, one.approved_matched, one.approved_unmatched
        rows.append([md.code(one.id), md.code(one.table), *map(md.number, counts)])
    return md.table(header, rows)


def _differences(found: ReconciliationResult) -> str:
    if not found.windows:
        return _NO_ROWS
    sides = {"Silver against the source": [window.in_silver for window in found.windows]}
    if any(window.gold is not None for window in found.windows):
        sides["Gold against silver"] = [window.in_gold for window in found.windows]
    rows = (
        [label, *(md.number(sum(getattr(one, kind) for one in side)) for kind in ("missing", "unexpected", "changed"))]
        for label, side in sides.items()
    )
    return md.table(("Compared", "Rows missing", "Rows not expected", "Checksums that differ"), rows)


def _counts(found: ReconciliationResult, *checks: CheckCode) -> str:
    is_empty = not any(window.silver or window.gold for window in found.windows)
    rows = (
        [md.text(count.label), "0", "not applicable" if is_empty and not count.found else md.number(count.found)]
        for count in found.counts
        if count.check in checks
    )
    return md.table(("Check", "Expected", "Observed"), rows)


def _totals(found: ReconciliationResult) -> str:
    if not found.windows:
        return _NO_ROWS
    rows = []
    for measure in found.windows[0].totals:
        totals = {window.label: window.totals[measure] for window in found.windows}
        amounts = {label: [one.source, one.silver, one.gold, one.difference] for label, one in totals.items()}
        if len(amounts) > 1:
            amounts["Total"] = [sum(column) for column in zip(*amounts.values(), strict=True)]
        rows += [[md.code(measure), label, *map(md.number, row)] for label, row in amounts.items()]
    header = ("Measure", "Window", "Accepted source rows", "Silver", "Gold", "Row-by-row difference")
    return md.table(header, rows) or "Does not apply: there is no measure to add up."


def _people(explanation: GapExplanation | None, acceptance: GapAcceptance | None) -> str:
    if explanation is None:
        return ""
    lines = [
        f"Explained by {md.text(explanation.by)} on {explanation.on}: {md.text(without_passwords(explanation.text))}"
    ]
    if acceptance:
        note = f": {md.text(without_passwords(acceptance.note))}" if acceptance.note else ""
        lines.append(f"Accepted by {md.text(acceptance.by)} on {acceptance.on}{note}")
    return md.bullets(lines)
