"""`source-profile.md`. The kit reads it by pattern, so labels and backticks are exactly where it expects them."""

import re

from seshat_engine.exports.artifacts import semantics
from seshat_engine.exports.artifacts.facts import ArtifactFacts
from seshat_engine.markup import markdown as md
from seshat_engine.markup.escaping import INVISIBLE, defuse, unicode_escape
from seshat_engine.plurals import counted
from seshat_engine.profile.doubts import DOUBTS
from seshat_engine.profile.issues import top_issues
from seshat_engine.profile.model import PENDING, ColumnProfile, KeyProof

_COLUMNS = ("Column", "Type as landed", "Missing (count / %)", "Distinct cardinality", "Notes")
_BREAKS_A_NAME = re.compile(rf"[`{INVISIBLE}]|^<|\\(?=\||$)")
_BREAKS_A_KEY = re.compile(r"[),|]")


def render(facts: ArtifactFacts) -> str:
    profile = facts.profile
    return md.page(
        "Source profile",
        facts.table_id,
        md.section("Header", md.table(("Field", "Value"), _header(facts))),
        md.section("Shape", md.table(("Metric", "Value"), _shape(facts))),
        md.section("Top issues", _issues(facts)),
        md.section("Candidate grain and key", *_key(facts)),
        md.section(
            "Per-column profile",
            "Missing is NULL, or empty once spaces are trimmed. Distinct counts trimmed values, the empty text as one.",
            md.table(_COLUMNS, map(_column, profile.columns)),
        ),
        md.section("After unpivoting", *_unpivoted(facts)),
        md.section("Semantics", *(semantics.sections(facts) if profile.is_measured else [PENDING])),
        md.section(
            "How the source was read",
            md.bullets(map(md.text, [*profile.warnings, *profile.notices])),
            md.table(
                ("File", "Rows", "Columns that it lacks"),
                (
                    [md.code(part.name), md.number(part.row_count), md.codes(part.absent_columns)]
                    for part in profile.parts
                ),
            ),
        ),
    )


def _header(facts: ArtifactFacts) -> list[tuple[str, str]]:
    provenance, profile = facts.provenance, facts.profile
    is_landed = profile.kind == "db-table" and "." in profile.table
    rows = [
        ("Table id", md.code(facts.table_id)),
        ("Landed location", _in_backticks(profile.table if is_landed else f"bronze.{facts.table_id}")),
        ("Source kind", profile.kind),
        ("Source system", md.text(provenance.source_system)),
        ("Source", md.code(profile.table)),
        ("Profiled on", str(provenance.profiled_on or PENDING)),
        ("Profiled by", md.text(provenance.profiled_by)),
        ("Snapshot", md.code(provenance.snapshot_fingerprint) if provenance.snapshot_fingerprint else PENDING),
    ]
    if confirmed := provenance.reading_confirmed:
        rows.append(("Reading confirmed by", f"{md.text(confirmed.name)}, {confirmed.on}"))
    return rows


def _shape(facts: ArtifactFacts) -> list[tuple[str, str]]:
    profile = facts.profile
    rows = [
        ("Row count (landed)", md.number(profile.row_count)),
        ("Column count (landed)", md.number(profile.column_count)),
        ("Rows that repeat another exactly", md.number(profile.duplicate_rows)),
    ]
    return rows + ([("Rows set aside unread", md.number(profile.rows_set_aside))] if profile.rows_set_aside else [])


def _unpivoted(facts: ArtifactFacts) -> list[str]:
    """A list, since the kit would take the lines of a table for columns that landed."""
    unpivot, profile = facts.map.unpivot, facts.unpivoted
    if not (unpivot and profile and profile.is_measured):
        return []
    made = (profile.by_name[name] for name in unpivot.makes)
    return [
        f"{unpivot.describe(md.code)} That makes {counted(profile.row_count or 0)}, which the map is about.",
        md.bullets(
            f"{md.code(one.name)}: {'; '.join([counted(one.distinct_values or 0, 'distinct value'), *_notes(one)])}"
            for one in made
        ),
    ]


def _issues(facts: ArtifactFacts) -> str:
    if not facts.profile.is_measured:
        return PENDING
    rows = ([issue.severity, md.text(issue.title), md.text(issue.advice)] for issue in top_issues(facts.profile))
    return md.table(("Severity", "Finding", "Why it matters"), rows) or "None found."


def _key(facts: ArtifactFacts) -> list[str]:
    profile, proof = facts.profile, _key_proof(facts)
    grain = f"Grain: {md.text(facts.map.meta.grain) or 'not stated yet'}"
    if proof is None:
        return [grain, f"- **Candidate PK:** {PENDING if not profile.is_measured else 'none found'}"]
    names = ", ".join(_BREAKS_A_KEY.sub(lambda found: unicode_escape(found[0]), name) for name in proof.columns)
    stated = _in_backticks(f"( {names} )")
    is_exact = stated == f"`( {', '.join(proof.columns)} )`"
    verdict = "unique, with no part missing" if proof.is_unique else "not a key as it stands"
    if proof.is_unique and not proof.is_unique_after_trim:
        verdict = "unique only until it is trimmed"
    others = [f"({md.codes(key)})" for key in profile.keys if set(key) != set(proof.columns)]
    return [
        grain,
        md.bullets(
            [
                f"**Candidate PK:** {stated}" + ("" if is_exact else f", that is {md.codes(proof.columns, ' and ')}"),
                f"`COUNT(*) = {proof.total:,}`",
                f"`COUNT(DISTINCT pk) = {proof.distinct_pk:,}`",
                f"`NULLs/empty in PK = {proof.null_pk:,}`",
            ]
        ),
        f"On the source rows this is {verdict}. The key after cleaning is in "
        "[reconciliation-report.md](reconciliation-report.md).",
        f"Also unique on the source rows: {'; '.join(others)}." if others else "",
    ]


def _key_proof(facts: ArtifactFacts) -> KeyProof | None:
    """The proof of the map's key on the raw rows, or else of the best key that the profile found."""
    profile = facts.profile
    if proof := (facts.outcome and facts.outcome.source_key) or profile.pk:
        return proof
    if not (profile.keys and profile.row_count):
        return None
    rows = profile.row_count
    return KeyProof(
        columns=profile.keys[0], total=rows, distinct_pk=rows, null_pk=0, is_unique=True, is_unique_after_trim=True
    )


def _column(column: ColumnProfile) -> list[str]:
    name = _in_backticks(column.name)
    notes = [] if name.replace("\\|", "|") == f"`{column.name}`" else [f"named {md.code(column.name)}"]
    start = [name, md.text(column.landed_type)]
    if not column.readable:
        return [*start, "not readable", "not readable", "; ".join([*notes, "the connection's role may not read it"])]
    if column.missing_count is None or column.missing_pct is None:
        return [*start, PENDING, PENDING, "; ".join(notes)]
    missing = f"{column.missing_count:,} / {column.missing_pct:.2f}%"
    return [*start, missing, md.number(column.distinct_cardinality), "; ".join([*notes, *_notes(column)])]


def _notes(column: ColumnProfile) -> list[str]:
    reading = f"reads as {md.text(column.proposed_type)}"
    counts = {
        "negative": column.negative_rows,
        "with leading zeros": column.leading_zero_rows,
        "with hidden whitespace": column.hidden_whitespace_rows,
        "in another letter case": column.case_variant_rows,
        "with encoding damage": column.mojibake_rows,
        "far outside the usual range": column.outlier_rows,
    } | {f"say {md.code(token)}": rows for token, rows in column.placeholders.items()}
    notes = [
        "" if column.role == "other" else column.role,
        reading + (f" ({md.code(column.date_format)})" if column.date_format else ""),
        DOUBTS[column.doubt].fact if column.doubt else "has two possible readings" if column.ambiguous else "",
        "has a float's noise" if column.round else "",
        "has digits of another script" if column.plain_digits else "",
        "has values wrapped for a spreadsheet" if column.unwrap_text else "",
        f"sums to {md.number(column.sum)}" if column.sum is not None and column.role in ("money", "quantity") else "",
        *(f"{rows:,} {what}" for what, rows in counts.items() if rows),
    ]
    return [note for note in notes if note]


def _in_backticks(name: str) -> str:
    """Quotes a name where the kit requires backticks. Characters that would break them become `\\u` escapes."""
    escaped = defuse(_BREAKS_A_NAME.sub(lambda found: unicode_escape(found[0]), name))
    return "`" + (escaped.replace("|", "\\|") or " ") + "`"
