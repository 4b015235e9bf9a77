"""Each place that reads someone's file refuses a bomb, with its cause and without the memory that it asks for."""

import random
import re
import signal
import subprocess
import sys

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from apps.metrics.services.definitions import DefinitionDetails, define_metric
from apps.workflow.state import state_of
from seshat_engine.metrics.definitions import MeasureTerm, MetricFormula
from seshat_web import cli
from tests.apps.bad_input import bombs
from tests.apps.builds.deploying import CSV, clone, export
from tests.apps.team import client_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's data")

YAML = {bombs.aliases: "too large", bombs.long_line: "too large", bombs.nesting: "deep"}
TABLES = {bombs.zipped: "zip bomb", bombs.long_line: "over the limit"}
LARGE_TABLES = TABLES | {bombs.shared_text: "zip bomb"}
SMALL_TABLES = TABLES | {bombs.dictionary: "unpacks to over"}


@pytest.fixture
def refusal_of(monkeypatch, capsys):
    monkeypatch.setattr(signal, "signal", lambda *_: None)  # the test run keeps its own

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["seshat-web", *map(str, arguments)])
        with bombs.memory_cap():
            assert cli.main() == 2, arguments
        return capsys.readouterr().err

    return run


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def test_the_cap_holds():
    with bombs.memory_cap(), pytest.raises(MemoryError):
        bytearray(2 * bombs.ROOM)


@pytest.mark.lengthy
def test_pages_refuse_bombs(team):
    team.approve(table := team.upload(CSV))
    formula = MetricFormula(top=MeasureTerm(aggregation="sum", column="total"), time_column="sale_date")
    metric = define_metric(table, formula, DefinitionDetails("Revenue", team.dee), actor=team.ana)
    client, revision = client_of(team.ana), state_of(table).draft.revision.number
    contract = reverse("changes:contract", args=[table])
    rollup = {"do": "rollup", "revision": revision, "name": "kind", "column": "Item", "origin": "The menu"}
    reference = {"source": "The ledger", "dated": "2025-08-01", "tolerance": "0", "mark": "."}
    places = [
        (reverse("reuse:import", args=[table]), "map_file", {}, YAML),
        (reverse("changes:import", args=[table]), "file", {"seen": client.get(contract).context["seen"]}, YAML),
        (reverse("reuse:sheet", args=[table]), "sheet", {}, SMALL_TABLES),
        (f"{reverse('steps:step', args=[table, 'derive'])}?add=rollup", "file", rollup, SMALL_TABLES),
        (f"{metric.get_absolute_url()}reconcile/", "sheet", reference, SMALL_TABLES),
        (reverse("sources:add"), "files", {}, LARGE_TABLES),
    ]
    faults = []
    for url, field, form, causes in places:
        for bomb, cause in causes.items():
            file = SimpleUploadedFile("sent.xlsx", bomb())
            with bombs.memory_cap():
                reply = client.post(url, form | {field: file}, follow=True)
            said = re.findall(r'class="[^"]*error[^"]*".*?</(?:p|div|ul)>', reply.text, re.DOTALL)
            if cause not in "".join(said):
                faults.append(f"{url} answered {reply.status_code} to {bomb.__name__}, and said {said}")
    assert not faults, "\n".join(faults)
    file = SimpleUploadedFile("sent.parquet", bombs.dictionary())
    with bombs.memory_cap():
        preview = client.post(reverse("sources:add"), {"files": file}, follow=True)
    assert preview.status_code == 200
    assert state_of(table).is_cleared


def test_a_long_header_is_cut_and_the_table_is_profiled(team):
    name = random.Random(0).randbytes(50_000).hex()
    state = state_of(team.upload(f"id,x{name},x{name}\n1,2,3\n2,3,4\n".encode()))
    assert list(state.profile.by_name) == ["id", f"x{name[:499]}", f"x{name[:499]}_2"]


@pytest.mark.lengthy
def test_profile_and_dry_run_refuse_bombs(refusal_of, tmp_path):
    source_map, rows = written(tmp_path / "map.yaml", b"columns: []"), written(tmp_path / "rows.csv", CSV)
    tables = {written(tmp_path / bomb.__name__, bomb()): cause for bomb, cause in LARGE_TABLES.items()}
    for table, cause in (tables | {bombs.endless(tmp_path / "endless"): "over the limit"}).items():
        assert cause in refusal_of("profile", table)
        assert cause in refusal_of("dry-run", source_map, table)
    for bomb, cause in YAML.items():
        assert cause in refusal_of("dry-run", written(source_map, bomb()), rows)
    assert "too large" in refusal_of("dry-run", tmp_path / "endless", rows)


@pytest.mark.parametrize("name", ["source-map.yaml", "readiness-status.yaml"])
@pytest.mark.parametrize("content", [bombs.aliases(), bombs.merges(), b"a: &a [*a]"], ids=["aliases", "merges", "loop"])
def test_verify_refuses_an_alias_bomb(refusal_of, tmp_path, name, content):
    written(tmp_path / "mappings/sales" / name, content)
    assert f"mappings/sales/{name} is too large" in refusal_of("verify", tmp_path)


@pytest.mark.parametrize("path", ["mappings/sales/source-map.yaml", "mappings/sales/attestation.json", "any.sql"])
def test_verify_refuses_an_endless_file(refusal_of, tmp_path, path):
    (tmp_path / "mappings/sales").mkdir(parents=True)
    endless = bombs.endless(tmp_path / path)
    assert f"{path} is too large" in refusal_of("verify", tmp_path)
    assert "not an Ed25519 public key" in refusal_of("verify", tmp_path, "--key", endless)


def test_an_export_names_the_bomb_that_someone_pushed(team, tmp_path):
    export(team, table := team.upload(CSV))
    checkout = clone(tmp_path / "clone")
    written(checkout / "mappings/other/source-map.yaml", bombs.merges())
    git = ["git", "-C", checkout, "-c", "user.name=Made Up", "-c", "user.email=made.up@example.com"]
    for command in (["add", "."], ["commit", "-qm", "Add a map"], ["push", "-q"]):
        subprocess.run([*git, *command], check=True)
    team.approve(table)
    with bombs.memory_cap():
        assert "mappings/other/source-map.yaml is too large" in export(team, table).error
