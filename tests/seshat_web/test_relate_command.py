import json
import sys

import pytest

from seshat_web.cli import main


@pytest.fixture
def relate(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old").mkdir()
    (tmp_path / "shops.csv").write_text("id,town\n7,Ayr\n8,Rye\n9,Ely\n")
    (tmp_path / "old" / "shops.tsv").write_text("id\n7\n")
    (tmp_path / "a_b_.csv").write_text(
        "shop_id,email\n007,ada@example.com\n8,bo@example.com\n8,\n55,\n,cy@example.com\n"
    )
    (tmp_path / "notes.csv").write_text("note\nMade up\n")
    (tmp_path / "empty.csv").write_text("")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["seshat-web", "relate", *arguments])
        return main(), *capsys.readouterr()

    return run


def test_json_gives_both_ends_and_the_counts(relate):
    status, out, _ = relate("a_b_.csv", "shops.csv", "--format", "json")
    [found] = json.loads(out)["relationships"]
    assert (status, found["from"], found["to"]) == (
        0,
        {"table": "a_b_", "columns": ["shop_id"]},
        {"table": "shops", "columns": ["id"]},
    )
    assert [found[name] for name in ("rows", "matched", "orphans", "blank", "declared")] == [5, 2, 2, 1, False]
    assert (found["near_miss"]["matched"], "example.com" in out) == (3, False)


def test_markdown_gives_the_remedy_and_names_the_tables_that_stand_alone(relate):
    _, out, _ = relate("a_b_.csv", "shops.csv", "notes.csv")
    assert r"| a_b\_.shop_id | shops.id | 5 | 2 | 2 | 1 | many to one |" in out
    assert "as integer. Set zero_padded where there are leading zeros. Then the matched rows are 3, not 2." in out
    assert "No relationship was found for notes." in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Name the tables"),
        (["shops.csv", "--schema", "public"], "Name the tables"),
        (["--dsn", "postgresql://unused"], "Name the tables"),
        (["shops.csv", "shops.csv"], "shops.csv is given twice."),
        (["shops.csv", "old/../shops.csv"], "given twice, also as old/../shops.csv"),
        (["shops.csv", "old/shops.tsv"], "would both be the table shops"),
        (["shops.csv", "absent.csv"], "Cannot read absent.csv"),
        (["shops.csv", "old"], "Cannot read old"),
        (["shops.csv", "empty.csv"], "empty.csv"),
    ],
)
def test_bad_input_names_its_cause(relate, arguments, cause):
    status, out, error = relate(*arguments)
    assert (status, out) == (2, "")
    assert cause in error


@pytest.fixture(scope="module")
def dsn(warehouse):
    warehouse.sql(
        """create schema related; create schema related_closed; create schema related_empty; set search_path = related;
        create table a (x int, y int, primary key (x, y)); insert into a values (1, 1), (1, 2);
        create table shops (id int primary key); insert into shops values (1), (2);
        create table sales (p int, q int, shop_id int); insert into sales values (1, 2, 1), (2, 2, 1), (null, 2, 2);
        alter table sales add foreign key (p, q) references a not valid;
        create view shop_copies as select * from shops;
        grant usage on schema related to reader; grant select on all tables in schema related to reader;
        create table secrets (shop_id int references shops); revoke all on secrets from reader;
        create table related_closed.t (id int)"""
    )
    yield warehouse.dsn()
    warehouse.sql("drop schema related, related_closed, related_empty cascade")


def test_a_schema_gives_its_declared_keys_and_those_that_it_does_not_declare(relate, dsn):
    status, out, error = relate("--dsn", dsn, "--schema", "Related", "--format", "json")
    found = [
        (one["from"]["columns"], one["to"]["table"], one["orphans"], one["declared"])
        for one in json.loads(out)["relationships"]
    ]
    assert (status, found) == (0, [(["p", "q"], "a", 1, True), (["shop_id"], "shops", 0, False)])
    assert "secrets: It is left out" in error


@pytest.mark.parametrize(
    ("schema", "cause"),
    [("related_empty", "has no tables"), ("unheard_of", "does not exist"), ("related_closed", "Ask for USAGE")],
)
def test_a_schema_with_nothing_to_read_is_refused(relate, dsn, schema, cause):
    status, _, error = relate("--dsn", dsn, "--schema", schema)
    assert (status, cause in error) == (2, True)
