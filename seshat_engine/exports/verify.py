"""Checks a work tree against its attestations, offline. It reads files and runs nothing."""

import codecs
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from seshat_engine.bundle import Pin, SealedBundle
from seshat_engine.errors import InputError
from seshat_engine.exports import attestation, draft_files, layout, pins, sql_scan
from seshat_engine.exports.artifacts import questions, readiness
from seshat_engine.exports.artifacts.shared_dimensions import bare_name
from seshat_engine.exports.attestation import BadAttestation, PublicKey, SignedStatement, file_hash
from seshat_engine.exports.export import signed_artifacts
from seshat_engine.exports.metabase_layout import FOLDERS, OLD_FOLDER, entity_id_of
from seshat_engine.markup.yaml_text import list_at, mapping_at, read_yaml
from seshat_engine.sql.stamp import parse_stamp

_SQL_SUFFIXES = (".sql", ".psql", ".pgsql", ".ddl")
_MOST_MEGABYTES = 64


@dataclass
class TableReport:
    table_id: str
    statement: SignedStatement | None = None
    problems: list[str] = field(default_factory=list)
    gold_names: set[str] = field(default_factory=set)
    drafts: set[str] = field(default_factory=set)  # the paths of the SQL drafts that were signed for this digest
    entity_ids: dict[str, str] = field(default_factory=dict)  # of those that are for Metabase, by path
    bundle: SealedBundle | None = None  # once it is known to be the one that was approved
    lookups: list[str] = field(default_factory=list)  # a line for each pin that holds

    @property
    def is_approved(self) -> bool:
        return self.statement is not None and self.statement.claim.state == "approved"


@dataclass(frozen=True)
class VerifyReport:
    tables: list[TableReport]
    sql_problems: list[str]

    @property
    def problems(self) -> list[str]:
        return [problem for table in self.tables for problem in table.problems] + self.sql_problems


def verify(root: Path, trusted_keys: Sequence[str] = ()) -> VerifyReport:
    """`trusted_keys` are PEM texts. With none, each table is checked with the key that lies beside it."""
    keys = [key for pem in trusted_keys if (key := attestation.load_public_key(pem))]
    if len(keys) != len(trusted_keys):
        raise InputError("A trusted key is not an Ed25519 public key in PEM form (-----BEGIN PUBLIC KEY-----).")
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Name the root of a checkout.")
    tables = [
        _check_table(root, folder.name, keys) for folder in sorted(root.glob(f"{layout.MAPPINGS}/*")) if folder.is_dir()
    ]
    _check_pins({table.table_id: table for table in tables})
    sql_problems = [*_unapproved_sql(root, tables), *_stray_metabase_files(root, tables)]
    if not tables and not sql_problems:
        raise InputError(f"{root} has no table under {layout.MAPPINGS}/. Name the root of a checkout, not a bare one.")
    return VerifyReport(tables, sql_problems)


def _read(root: Path, path: str, *, whole: bool = True) -> str | None:
    file = root / path
    try:
        if not file.is_file():
            return None
        if whole and file.stat().st_size > _MOST_MEGABYTES * 2**20:
            raise InputError(f"{path} is too large to check: over {_MOST_MEGABYTES} MB. Split it, or move it out.")
        with file.open("rb") as content:
            return layout.text_of(content.read(min(file.stat().st_size, _MOST_MEGABYTES * 2**20)))
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}).") from None


def _check_table(root: Path, table_id: str, keys: list[PublicKey]) -> TableReport:
    def read(name: str) -> str:
        return _read(root, layout.path_of(table_id, name)) or ""

    def parse(name: str) -> dict[str, Any]:
        return read_yaml(read(name), layout.path_of(table_id, name)) or {}

    report, status = TableReport(table_id, gold_names=_gold_names(parse(layout.MAP))), parse(layout.READINESS)
    if envelope := read(layout.ATTESTATION):
        committed_key = attestation.load_public_key(read(layout.PUBLIC_KEY))
        keys = keys or ([committed_key] if committed_key else [])
        try:
            report.statement = _statement(envelope, table_id, keys)
        except BadAttestation as cause:
            report.problems.append(f"{layout.path_of(table_id, layout.ATTESTATION)} {cause}.")
            return report

    if report.statement and report.is_approved:
        report.problems += _changed_files(root, report.statement.hashes) or _bundle_problems(root, report.statement)
        report.bundle = None if report.problems else pins.sealed_from(read(layout.BUNDLE))
        if readiness.signed_part(status) != report.statement.claim.readiness:
            path = layout.path_of(table_id, layout.READINESS)
            report.problems.append(f"{path} is missing, or its first two stages or the map's approvals were changed.")
    elif readiness.reads_approved(status) or questions.reads_cleared(read(layout.QUESTIONS)):
        report.problems.append(f"{layout.path_of(table_id, '')} reads as approved, but no attestation approves it.")
    for kind in filter(read, draft_files.KINDS):
        try:
            drafts = _statement(read(kind), table_id, keys)
            hashes = _signed_drafts(root, report, drafts)
        except BadAttestation as cause:
            report.problems.append(f"{layout.path_of(table_id, kind)} {cause}.")
        else:
            report.drafts |= set(hashes)
            report.entity_ids |= drafts.entity_ids
            report.problems += _changed_files(root, hashes)
    return report


def _check_pins(tables: dict[str, TableReport]) -> None:
    """Each table is judged by its own pins, which cover every table that it reaches."""
    for table in tables.values():
        for pin in table.bundle.open().lookups if table.bundle else ():
            theirs = tables.get(pin.table)
            if fault := _pin_fault(pin, theirs, table.table_id):
                table.problems.append(f"{table.table_id} looks up {pin.table}, {fault}")
            elif theirs and theirs.bundle and (digest := theirs.bundle.digest) != pin.digest:
                table.lookups.append(f"{pin.table}: pinned at {pin.digest}; {digest} here has the same rules")
            else:
                table.lookups.append(f"{pin.table}: the pinned digest, {pin.digest}")


def _pin_fault(pin: Pin, theirs: TableReport | None, table_id: str) -> str:
    export_again = f"Export {table_id} again, which brings it along."
    if theirs is None:
        return f"which is not in this repository. {export_again}"
    if theirs.statement and theirs.statement.claim.revocation:
        return f"whose approval was revoked. Have both approved again, then export {table_id}."
    if theirs.bundle is None:
        cause = "whose files are not as they were signed" if theirs.problems else "which is only a draft here"
        return f"{cause}. {export_again}"
    if not pins.holds(pin, theirs.bundle):
        return (
            f"whose approved map here (digest {theirs.bundle.digest}) does not have the rules that were pinned "
            f"(digest {pin.digest}). Have {table_id} approved on the map of {pin.table} in force, then export it."
        )
    return ""


def _signed_drafts(root: Path, table: TableReport, drafts: SignedStatement) -> dict[str, str]:
    """Each signed draft's hash, by its current path."""
    in_force = table.statement.claim.bundle_digest if table.statement and table.is_approved else None
    if drafts.claim.bundle_digest != in_force:
        raise BadAttestation("is for a digest that is not approved here")
    paths = (f"{draft_files.MIGRATIONS}/{file.name}" for file in root.glob(f"{draft_files.MIGRATIONS}/*"))
    current_paths = draft_files.current_migrations(paths, partial(_read, root))
    return {current_paths.get(path, path): expected for path, expected in drafts.hashes.items()}


def _statement(envelope: str, table_id: str, keys: list[PublicKey]) -> SignedStatement:
    statement = attestation.read(envelope, keys)
    if statement.claim.table_id != table_id:
        raise BadAttestation(f"was made for another table, {statement.claim.table_id}")
    return statement


def _changed_files(root: Path, hashes: dict[str, str]) -> list[str]:
    problems = []
    for path, expected in hashes.items():
        # What a link points at is not in the commit, and a path that leaves the tree is not ours to read.
        if (root / path).resolve() != root.resolve() / path or Path(path).is_absolute():
            problems.append(f"{path} is a link, or lies outside the repository.")
        elif (text := _read(root, path)) is None:
            problems.append(f"{path} is missing.")
        elif file_hash(text) != expected:
            problems.append(f"{path} differs from what was approved.")
    return problems


def _bundle_problems(root: Path, statement: SignedStatement) -> list[str]:
    """Checks that the files that the instance attested are also those in the bundle that people signed."""
    claim = statement.claim
    path = layout.path_of(claim.table_id, layout.BUNDLE)
    try:
        sealed = pins.sealed_from(_read(root, path) or "")
        artifacts = signed_artifacts(sealed.open(), claim.clearance)
    except (ValueError, KeyError):
        return [f"{path} is not a bundle that this version can read."]
    if sealed.digest != claim.bundle_digest:
        return [f"{path} is not the bundle that was signed."]
    if claim.bundle_digest in (_read(root, layout.path_of(claim.table_id, layout.RECONCILIATION)) or ""):
        del artifacts[layout.RECONCILIATION]  # filled in after the build, so only the instance vouches for it
    hashes = {layout.path_of(claim.table_id, name): file_hash(text) for name, text in artifacts.items()}
    return [f"{path} is not in the signed bundle." for path in hashes if hashes[path] != statement.hashes.get(path)]


def _gold_names(plain_map: dict[str, Any]) -> set[str]:
    star = mapping_at(plain_map, "gold_star")
    tables = map(mapping_at, [star.get("fact"), star.get("date_dimension"), *list_at(star, "dimensions")])
    return {bare_name(table["name"]) for table in tables if "name" in table}


def _unapproved_sql(root: Path, tables: list[TableReport]) -> Iterator[str]:
    approved = [table for table in tables if table.is_approved]
    allowed = {name for table in approved for name in _warehouse_tables(table)}
    pending = {name for table in tables for name in _warehouse_tables(table)} - allowed
    attested = {path for table in approved if table.statement for path in table.statement.hashes}
    for path in sorted(set(_sql_paths(root)).difference(attested, *(table.drafts for table in tables))):
        sql = _sql_text(root, path)
        if _looks_like_a_draft(path, sql, tables):
            yield f"{path} is a draft that was edited, or that belongs to a digest which is not approved here."
            continue
        named = {
            f"{layer}.{name}"
            for layer, name, is_certain in {*sql_scan.mentions(sql), *_dbt_model(path)}
            # A view has no map of its own; it is judged by the tables that it reads.
            if (layer, name) in pending or (is_certain and (layer, name) not in allowed and not name.startswith("vw_"))
        }
        if _is_compiled_by_dbt(path):  # dbt builds each model and unit test under a temporary name
            named = {name for name in named if not name.endswith("__dbt_tmp")}
        if named:
            yield f"{path} has SQL for {', '.join(sorted(named))}, which no approved map covers."


def _is_compiled_by_dbt(path: str) -> bool:
    return path.startswith("dbt/") and "target" in Path(path).parts[1:-1]


def _stray_metabase_files(root: Path, tables: list[TableReport]) -> Iterator[str]:
    """Files that nobody signed, with a stamp or an id of ours. Any other is someone else's."""
    signed = {path for table in tables for path in table.drafts}
    by_id = {entity_id: path for table in tables for path, entity_id in table.entity_ids.items()}
    files = (file for folder in (*FOLDERS, OLD_FOLDER) for file in root.glob(f"{folder}/**/*.yaml"))
    for path in sorted({file.relative_to(root).as_posix() for file in files} - signed):
        text = _read(root, path, whole=False) or ""
        if f"{OLD_FOLDER}/{path}" in signed and text == _read(root, f"{OLD_FOLDER}/{path}"):
            continue  # copied by hand to where Metabase finds it
        if original := by_id.get(entity_id_of(text) or ""):
            yield f"{path} is not signed, and has the id of {original}. Export with Metabase again, and overwrite it."
        elif parse_stamp(text):
            yield f"{path} says that it was made from an approved map, but no approval here covers it."


def _looks_like_a_draft(path: str, sql: str, tables: list[TableReport]) -> bool:
    if _is_compiled_by_dbt(path):
        return False
    name_matches = draft_files.unnumbered(path) != path and any(
        draft_files.is_draft_path(path, one.table_id) for one in tables
    )
    return (name_matches or parse_stamp(sql) is not None) and layout.with_lf(sql) != draft_files.RETIRED


def _warehouse_tables(table: TableReport) -> set[tuple[str, str]]:
    return {("silver", table.table_id.lower())} | {("gold", name) for name in table.gold_names}


def _dbt_model(path: str) -> list[sql_scan.Mention]:
    """The tables that a dbt model may build, judged from its file's name, since its SQL does not say."""
    if not path.startswith("dbt/"):
        return []
    stem = Path(path).stem.lower()
    return [sql_scan.Mention("silver", stem.removeprefix("stg_"), False), sql_scan.Mention("gold", stem, False)]


def _sql_paths(root: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name != ".git"]
        for name in names:
            if name.lower().endswith(_SQL_SUFFIXES):
                yield Path(folder, name).relative_to(root).as_posix()


def _sql_text(root: Path, path: str) -> str:
    content = layout.bytes_of(_read(root, path) or "")
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as Windows tools save it
    return content.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
