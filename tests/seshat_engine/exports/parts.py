"""A small table on its way to git, with made-up people."""

import os
import subprocess
from datetime import date
from decimal import Decimal

from seshat_engine.bundle import Clearance, DecisionRecord, Provenance, QuestionRecord, Revocation, Signature
from seshat_engine.exports.export import export_files
from seshat_engine.exports.git.push import push_export
from seshat_engine.exports.git.remote import Remote
from seshat_engine.exports.git.tree import Author
from seshat_engine.exports.sealing import seal
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import FilterEffect, KeyCheck, Outcome
from seshat_engine.profile.model import ColumnProfile, KeyProof, Profile

KEY, OTHER_KEY = bytes(range(32)), bytes(range(1, 33))
DAY = date(2026, 2, 3)
ANA = Signature(name="Ana Example", role="analyst", on=DAY)
GIL = Signature(name="Gil Example", role="governance", on=date(2026, 2, 4))
CLEARANCE = Clearance(submitted=ANA, approvals=[GIL])
REVOCATION = Revocation(clearance=CLEARANCE, by=GIL, reason="The key is wrong.")
MAP, STATUS = "mappings/sales/source-map.yaml", "mappings/sales/readiness-status.yaml"


def plain_map(table="sales", amount_type="numeric(12,2)"):
    def keep(name, silver_type, placement):
        return {"source_name": name, "rename_to": name, "silver_type": silver_type, "gold_placement": placement}

    return {
        "meta": {"table_id": table, "grain": "one row = one sale", "primary_key": ["sale_id"]},
        "columns": [
            keep("sale_id", "text", "degenerate_dim"),
            keep("sold_on", "date", "dim:dim_date.full_date"),
            keep("store", "text", "dim:dim_store.store"),
            keep("amount", amount_type, "fact_measure"),
        ],
        "row_filters": [{"id": "F1", "reason": "Voided.", "drop_when": [{"column": "amount", "is": "blank"}]}],
        "gold_star": {
            "fact": {"name": f"gold.fct_{table}", "business_key": "sale_id", "measures": ["amount"]},
            "dimensions": [{"name": "gold.dim_store", "surrogate_key": "store_sk", "attributes": ["store"]}],
            "degenerate_dimensions": ["sale_id"],
            "date_dimension": {"name": "gold.dim_date"},
        },
    }


def profile_of(names=("sale_id", "sold_on", "store", "amount"), **changes):
    columns = [ColumnProfile(name=name, missing_count=0, missing_pct=0, distinct_cardinality=1200) for name in names]
    proof = KeyProof(
        columns=[names[0]], total=1200, distinct_pk=1200, null_pk=0, is_unique=True, is_unique_after_trim=True
    )
    fields = {"table": "bronze.sales", "row_count": 1200, "duplicate_rows": 0, "columns": columns, "pk": proof}
    return Profile(column_count=len(names), **fields | changes)


def question(**changes):
    fields = {
        "id": "Q1",
        "text": "Is a blank a void?",
        "why": "It drops rows.",
        "owner": "data_owner",
        "default": "Yes",
    }
    answer = {"status": "answered", "resolution": "Yes.", "answered_by": GIL.name, "answered_on": DAY}
    return QuestionRecord(**fields | answer | changes)


def sealed(table="sales", revision=1, document=None, who=ANA.name, **changes):
    outcome = Outcome(
        source_rows=1200,
        dropped_rows=200,
        silver_rows=1000,
        filters=[FilterEffect(id="F1", matched=200, only_this=200)],
        key=KeyCheck(is_unique=True, surplus_rows=0, missing=0),
        sums={"amount": Decimal("47000.50")},
        date_span=(date(2026, 1, 1), date(2026, 1, 31)),
    )
    parts = {
        "provenance": Provenance(
            table_id=table,
            revision=revision,
            source_system="tills",
            snapshot_fingerprint="f" * 64,
            profiled_on=DAY,
            profiled_by=who,
        ),
        "source_map": SourceMap.from_plain(document or plain_map(table, f"numeric({11 + revision},2)")),
        "profile": profile_of(),
        "outcome": outcome,
        "questions": [question()],
        "decisions": [DecisionRecord(step=2, subject="", by=who, on=DAY)],
    }
    return seal(**parts | changes)


def exported(bundle=None, **options):
    return export_files(
        bundle or sealed(), **{"clearance": CLEARANCE, "blocking_reasons": [], "signing_key": KEY} | options
    )


def draft(bundle=None, **options):
    return exported(bundle, clearance=None, **options)


def revoked(bundle=None):
    return draft(bundle, revocation=REVOCATION)


def push(remote, export, **options):
    remote = remote if isinstance(remote, Remote) else Remote(str(remote))
    return push_export(remote, export, **{"author": Author(ANA.name), "last_written": {}} | options)


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
    return folder


def git(folder, *arguments):
    identity = "-c", "user.name=Someone Else", "-c", "user.email=else@example.com"
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(["git", *identity, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def shown(repository, path, branch="main"):
    return git(repository, "show", f"{branch}:{path}")


def clone(repository, *options):
    folder = repository.parent / f"clone-{len(list(repository.parent.iterdir()))}"
    git(repository.parent, "clone", "-q", *options, str(repository), str(folder))
    return folder


def push_by_hand(repository, files, folder=None):
    folder = write(folder or clone(repository), files)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "docs: work by hand")
    git(folder, "push", "-q", "origin", "HEAD:main")
