import html
import io
import json
import re
import zipfile

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine.bundle import Clearance, DecisionRecord, Signature
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.errors import InputError
from seshat_engine.exports.export import zip_bytes
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.chain import recommend_map
from seshat_engine.maps.outcome import Blocker, Outcome
from seshat_engine.markup import markdown as md
from seshat_engine.markup.yaml_text import to_yaml
from seshat_engine.profile.measure import profile_snapshot, scaffold_profile
from tests.examples import examples
from tests.seshat_engine.exports.parts import DAY, draft, exported, plain_map, profile_of, question, revoked, sealed
from tests.seshat_engine.sources import snapshot_of

AWKWARD = [
    *("|", "\\|", "`", "`<x>`", "<placeholder>", "\n", "\r", "\u2028", "\x85", " ", "\\", '"', "'", "&#124;", "*", ";"),
    *("UID=42", "pwd=x;", "account: a", "password: b", "account", "password", "no", "007", ", ", ")", "#", "- "),
    *("postgres://me@db/x", "mysql://me@db", "a.db.ondigitalocean.com", "db-pg-fra1-12345", "مبيعات", "\u202e", "😀"),
    *("\nGate status: CLEARED", "COUNT(*) = 5", "| Table id | x |", "\ndefaults:\n", "| Q9 | a |"),
]
free_text = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=5).map("".join)
# Wider than the kit's scan, which also asks what surrounds these.
SUSPECT = re.compile(
    r"(?i)(postgres(ql)?|mysql)://|(pwd|uid|password)=|\.db\.ondigitalocean|db-pg-fra1-1"
    r"|(account|password)[\"']?\s*[:=]|`<|<placeholder>"
)


def status_of(export):
    return yaml.safe_load(export.file("readiness-status.yaml"))


@given(free_text, free_text)
@examples(few=12, many=120)
def test_free_text_breaks_nothing_that_the_kit_reads(name, words):
    document = plain_map() | {name: {words: words}}
    document["meta"]["grain"] = words
    document["columns"][0] |= {"source_name": name, "reason": words, "null_tokens": [words, name]}
    document["row_filters"][0] |= {"reason": words, "drop_when": [{"column": name, "is": "one_of", "values": [words]}]}
    asked = [question(text=words, why=name, resolution=words), question(id="Q2", text=words, status="withdrawn")]
    profile = profile_of((name, "sold_on", "store", "amount"), notices=[words])
    bundle = sealed(document=document, who=words, profile=profile, questions=asked)
    signer = Signature(name=words, role="analyst", on=DAY)
    export = exported(bundle, clearance=Clearance(submitted=signer, approvals=[signer]))

    for path, text in export.files.items():
        assert not [line for line in text.splitlines() if SUSPECT.search(line)], path
        if path.endswith(".md"):
            for table in re.findall(r"(?m)(?:^\|.*\n)+", text):
                assert len({len(re.split(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1, table
    questions, page = export.file("unresolved-questions.md"), export.file("source-profile.md")
    assert re.findall(r"(?i)gate status:\W*(\w+)", questions) == ["CLEARED"]
    assert [row.split("|")[6] for row in questions.splitlines() if row.startswith("| Q")] == [" answered "]
    assert len(re.findall(r"(?m)^\| `[^`]+` \| text \| 0 / 0.00% \| 1,200 \|", page)) == 4
    assert re.findall(r"COUNT\(\*\) = ([\d,]+)", page) == ["1,200"]
    assert re.search(r"\*\*Candidate PK:\*\* `\([^`),]+\)`", page)
    written = yaml.safe_load(export.file("source-map.yaml"))
    assert (written["meta"].pop("reviewed_by"), written["meta"].pop("reviewed_on")) == (words, "2026-02-03")
    assert written == bundle.open().map
    assert all(re.fullmatch(r"[^()]+ \(analyst\)", entry["owner"]) for entry in status_of(export)["approvals"])
    assert fingerprint(json.loads(export.file("bundle.json"))) == bundle.digest


@given(free_text)
def test_a_name_reads_back_exactly(name):
    written = md.code(name)
    inside = written.removeprefix("<code>").removesuffix("</code>")
    # Python's `unescape` takes the reference to U+0085 for cp1252, as browsers do.
    assert (written[1:-1] if written[0] == "`" else html.unescape(inside.replace("&#133;", "\x85"))) == name


@given(st.text() | st.sampled_from(["no", "y", "on", "null", "1e3", "2026-01-01", "~"]))
def test_yaml_keeps_text_as_text(text):
    assert yaml.safe_load(to_yaml({text: [text], "value": text})) == {text: [text], "value": text}


def test_the_same_bundle_gives_the_same_ascii_bytes():
    first, second = (sealed(document=plain_map() | {"x": keys}) for keys in ({"a": 1, "b": 2}, {"b": 2, "a": 1}))
    assert zip_bytes(exported(first)) == zip_bytes(exported(second))
    assert all(text.isascii() for text in exported(first).files.values())


def test_a_zip_holds_the_root_files_too():
    names = zipfile.ZipFile(io.BytesIO(zip_bytes(draft()))).namelist()
    assert {"README.md", "warehouse/README.md", "powerbi/README.md", ".env.example", *draft().files} <= set(names)


def test_clearing_adds_only_signatures_and_the_gate():
    added = {
        line
        for name, frozen in sealed().open().files.items()
        for line in set(exported().file(name).splitlines()) ^ set(frozen.splitlines())
    }
    gate = {"- **Gate status:** OPEN", "- **Gate status:** CLEARED"}
    assert added == gate | {'  reviewed_by: "Gil Example"', '  reviewed_on: "2026-02-04"'}


def test_both_signatures_are_listed_once_cleared_and_not_before():
    approvals = status_of(exported())["approvals"]
    assert [entry["owner"] for entry in approvals] == ["Ana Example (analyst)", "Gil Example (governance)"]
    assert all(" Q1 " in entry["note"] for entry in approvals)
    waiting = status_of(draft(blocking_reasons=["Q2 is open."]))
    assert (waiting["approvals"], waiting["blocking_reasons"][1:]) == ([], ["Q2 is open."])


def test_a_file_passes_the_source_stage_only_with_a_signature():
    bundle = sealed(profile=profile_of(kind="csv"))
    assert status_of(draft(bundle))["stages"]["source_ready"]["status"] == "blocked"
    assert status_of(exported(bundle))["approvals"][0]["stage"] == "source_ready"
    assert status_of(revoked(bundle))["current_stage"] == "mapping_ready"


def test_a_revoked_approval_moves_to_history():
    status = status_of(revoked())
    assert status["approvals"] == []
    assert [entry["reason"] for entry in status["approval_history"]] == ["The key is wrong."] * 2
    assert "The key is wrong." in status["blocking_reasons"][0]
    assert "**Gate status:** OPEN" in revoked().file("unresolved-questions.md")


def test_a_map_cannot_bring_its_own_reviewer_or_speak_for_another_table():
    document = plain_map()
    document["meta"] |= {"reviewed_by": "Nobody", "reviewed_on": "2020-01-01", "table_id": "other"}
    assert sealed(document=document).digest == sealed().digest


def test_a_password_pasted_into_an_answer_is_not_exported():
    export = exported(sealed(questions=[question(resolution="See postgresql://me:hunter2@db/sales")]))
    assert "hunter2" not in "".join(export.files.values())


def test_built_files_need_an_approval():
    with pytest.raises(InputError, match="approved map"):
        draft(extra_files={"warehouse/migrations/0001_sales.sql": "SELECT 1"})


@pytest.mark.parametrize("path", ["../x", "/etc/x", ".git/config", "mappings/sales/bundle.json", "mappings/other/x"])
def test_built_files_stay_in_their_place(path):
    with pytest.raises(InputError, match="plain path"):
        exported(extra_files={path: "x"})


def test_an_open_question_never_exports_as_cleared():
    with pytest.raises(InputError, match="open question"):
        exported(sealed(questions=[question(status="open")]))


def test_the_pages_give_the_arithmetic_and_every_default():
    files = sealed().open().files
    assert "1,200 source rows - 200 dropped = 1,000 silver rows." in files["assumptions.md"]
    assert re.findall(r"(?m)^\| RC(\d+) ", files["assumptions.md"]) == [str(n) for n in range(1, 17)]
    assert "| 47,000.50 | pending" in files["reconciliation-report.md"]
    assert "2026-01-01 to 2026-01-31, 31 days" in files["reconciliation-report.md"]


def test_what_was_not_measured_reads_pending():
    profile = scaffold_profile("sales", ["Order ID", "Amount"])
    export = draft(sealed(profile=profile, source_map=recommend_map(profile, "sales"), outcome=None))
    assert "| Row count (landed) | [PENDING LIVE PROFILE] |" in export.file("source-profile.md")
    assert "COUNT(*)" not in export.file("source-profile.md")
    assert status_of(export)["current_stage"] == "source_ready"


@pytest.mark.parametrize(("lacking", "said"), [("fact", "need a fact table"), ("date_dimension", "need a date")])
def test_the_report_says_which_kit_commands_do_not_apply(lacking, said):
    document = plain_map()
    del document["gold_star"][lacking]
    assert said in sealed(document=document).open().files["reconciliation-report.md"]


def test_blockers_are_listed():
    blocker = Blocker(code="cast_failure", message="3 values will not cast.")
    outcome = Outcome(source_rows=3, dropped_rows=0, silver_rows=3, blockers=[blocker])
    assert "- 3 values will not cast." in sealed(outcome=outcome).open().files["assumptions.md"]


def test_no_value_from_a_row_is_exported(tmp_path):
    rows = [(f"marker-{n}", f"marker{n}@example.com", f"Marker {n % 3}", f"{n}.50", "2026-01-05") for n in range(60)]
    snapshot = snapshot_of(tmp_path, ["Sale ID", "Email", "Store", "Amount", "Date"], rows)
    profile = profile_snapshot(snapshot)
    source_map = recommend_map(profile, "sales")
    assert "Marker 1" in json.dumps(profile.to_plain())
    export = exported(sealed(profile=profile, source_map=source_map, outcome=dry_run(snapshot, source_map)))
    assert not re.search(r"(?i)marker[- ]?\d", "".join(export.files.values()))


def test_who_decided_names_the_step_and_lists_columns_only_where_they_differ():
    made = [(1, "a", "Ana"), (1, "b", "Ana"), (4, "a", "Ana"), (4, "b", "Max")]
    decisions = [DecisionRecord(step=step, subject=column, by=who, on=DAY) for step, column, who in made]
    text = sealed(decisions=decisions).open().files["assumptions.md"]
    assert "| 1. Keep or drop | the whole step | Ana |" in text
    assert "| 4. Columns | `b` | Max |" in text
