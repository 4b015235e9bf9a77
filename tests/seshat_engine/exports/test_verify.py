import argparse
import base64
import json

import pytest
import yaml

from seshat_engine.bundle import SealedBundle
from seshat_engine.errors import InputError
from seshat_engine.exports.attestation import public_key_pem
from seshat_engine.exports.verify import verify
from seshat_web.cli import verify as command
from tests.seshat_engine.exports.parts import KEY, MAP, OTHER_KEY, STATUS, draft, exported, revoked, sealed, write

PINNED = [public_key_pem(KEY)]
ATTESTATION, SQL = "mappings/sales/attestation.json", "warehouse/migrations/0001_sales.sql"


@pytest.fixture(scope="module")
def approved():
    return exported(extra_files={SQL: "CREATE TABLE silver.sales_rejects ();\n"}).files


@pytest.fixture(scope="module")
def unapproved():
    return draft().files


def problems(folder, files):
    return " ".join(verify(write(folder, files), PINNED).problems)


def run(*arguments):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return command.run(parser.parse_args(map(str, arguments)))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_untouched_export_passes(tmp_path, approved, line_end):
    report = verify(write(tmp_path, {path: text.replace("\n", line_end) for path, text in approved.items()}), PINNED)
    assert (report.problems, report.tables[0].is_approved) == ([], True)


def test_any_changed_or_missing_file_fails(tmp_path, approved):
    for path in approved.keys() - {"mappings/sales/attestation.pub"}:
        assert path in problems(tmp_path, approved | {path: "changed: true\n"})
        (tmp_path / path).unlink()
        assert verify(tmp_path, PINNED).problems, path


def test_a_link_does_not_stand_for_a_file(tmp_path, approved):
    write(tmp_path, approved)
    (tmp_path / MAP).symlink_to((tmp_path / MAP).rename(tmp_path / "elsewhere"))
    assert "is a link" in problems(tmp_path, {})


def test_a_forged_statement_fails(tmp_path, approved):
    envelope = json.loads(approved[ATTESTATION])
    envelope["payload"] = base64.b64encode(base64.b64decode(envelope["payload"]).replace(b"Gil", b"Max")).decode()
    assert "does not match its signature" in problems(tmp_path, approved | {ATTESTATION: json.dumps(envelope)})


def test_an_attestation_from_another_table_fails(tmp_path, approved):
    copied = {path.replace("/sales/", "/returns/"): text for path, text in approved.items()}
    assert "made for another table" in problems(tmp_path, approved | copied)


def test_a_signed_file_must_be_the_one_in_the_bundle(tmp_path, monkeypatch):
    monkeypatch.setattr(SealedBundle, "digest", "0" * 64)
    files = exported().files
    monkeypatch.undo()
    assert "not the bundle that was signed" in problems(tmp_path, files)


@pytest.mark.parametrize("name", ["readiness-status.yaml", "unresolved-questions.md"])
def test_a_typed_approval_fails(tmp_path, approved, unapproved, name):
    path = f"mappings/sales/{name}"
    assert problems(tmp_path, unapproved) == problems(tmp_path, revoked().files) == ""
    assert "no attestation approves it" in problems(tmp_path, unapproved | {path: approved[path]})


def test_later_stages_are_free_to_change_but_the_signers_are_not(tmp_path, approved):
    status = yaml.safe_load(approved[STATUS]) | {"current_stage": "silver_ready"}
    status["stages"]["silver_ready"] = {"status": "pass", "evidence": [SQL]}
    status["approvals"].append({"stage": "publish_ready", "owner": "Dee Example (data_owner)", "at": "2026-03-01"})
    assert problems(tmp_path, approved | {STATUS: yaml.safe_dump(status)}) == ""
    assert STATUS in problems(tmp_path, {STATUS: yaml.safe_dump(status).replace("Gil Example", "Max Example")})


@pytest.mark.parametrize(
    "sql",
    [
        'CREATE TABLE Silver."sales" AS SELECT 1',
        'create table "silver" /* a /* nested */ note */ .\n -- more\n SALES (x int)',
        "SELECT '--' AS x INTO warehouse.silver.sales",
        "CREATE MATERIALIZED VIEW [gold].[fct_sales] AS SELECT 1",
        "INSERT INTO `gold`.`dim_store` VALUES (-1)",
        'CREATE TABLE U&"silv\\0065r".sales ()',
        "DO $x$ BEGIN EXECUTE 'CREATE TABLE silver.sales ()'; END $x$",
        "SET search_path TO silver, public; CREATE TABLE IF NOT EXISTS sales ()",
        "SELECT set_config('search_path', 'gold', false); CREATE TABLE fct_sales ()",
        "CREATE SCHEMA silver CREATE TABLE sales ()",
        "ALTER TABLE staging.sales SET SCHEMA silver",
    ],
)
def test_sql_needs_an_approval_however_it_is_spelled(tmp_path, approved, unapproved, sql):
    early = {"warehouse/early.SQL": sql}
    assert "warehouse/early.SQL has SQL for" in problems(tmp_path, unapproved | early)
    assert problems(tmp_path, approved | early) == ""


def test_an_approval_covers_only_its_own_tables(tmp_path, approved):
    files = {"warehouse/a.sql": "CREATE TABLE silver.unmapped ()", "dbt/models/stg_returns.sql": "select 1"}
    found = problems(tmp_path, approved | draft(sealed("returns")).files | files)
    assert "silver.unmapped" in found
    assert "silver.returns" in found


def test_comments_aliases_and_bronze_are_not_silver_sql(tmp_path, unapproved):
    sql = "-- silver.sales comes later\nCREATE TABLE bronze.sales AS SELECT gold.weight FROM bronze.metals gold"
    assert problems(tmp_path, unapproved | {"warehouse/land.sql": sql}) == ""


def test_the_command_trusts_only_pinned_keys_and_says_when_there_are_none(tmp_path, capsys):
    write(tmp_path, exported(signing_key=OTHER_KEY).files | {"ours": PINNED[0], "theirs": public_key_pem(OTHER_KEY)})
    assert run(tmp_path) == 0
    assert "key came from the repository" in capsys.readouterr().out
    assert run(tmp_path, "--key", tmp_path / "ours") == 1
    assert "not signed by a trusted key" in capsys.readouterr().out
    assert run(tmp_path, "--key", tmp_path / "ours", "--key", tmp_path / "theirs") == 0
    assert "approved by Gil Example (governance)" in capsys.readouterr().out


def test_a_wrong_folder_or_key_is_not_a_pass(tmp_path):
    with pytest.raises(InputError, match="has no table"):
        run(tmp_path)
    with pytest.raises(InputError, match="not an Ed25519 public key"):
        run(write(tmp_path, {"key": "text"}), "--key", tmp_path / "key")
