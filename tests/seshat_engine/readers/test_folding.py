import argparse

import pytest

from seshat_engine.errors import Cancelled, InputError
from seshat_engine.progress import Progress
from seshat_engine.readers.files import FileSource
from seshat_engine.readers.inputs import ReadOptions
from seshat_web.cli.source import add_source_arguments, open_source
from tests.seshat_engine.readers.reading import file_of, read, source_of, table_of, xlsx_of


def folded(**contents):
    return FileSource([(file_of(content, name), ReadOptions()) for name, content in contents.items()])


def from_command(*arguments):
    parser = argparse.ArgumentParser()
    add_source_arguments(parser)
    return table_of(open_source(parser.parse_args(map(str, arguments))))


def test_files_fold_by_header_name_and_keep_their_parts():
    source = folded(jan="sku,qty\nA,1\nB,2\n", feb=xlsx_of([["QTY", "note", "sku"], [3, "new", "C"]]))
    assert table_of(source) == [["sku", "qty", "note"], ["A", "1", None], ["B", "2", None], ["C", "3", "new"]]
    parts = [(part.name, part.row_count, part.absent_columns) for part in source.info.parts]
    assert parts == [("jan", 2, ["note"]), ("feb", 1, [])]
    assert "feb: Matched despite letter case or spacing: QTY." in source.info.notices


def test_headers_that_differ_only_in_case_within_a_file_stay_apart():
    assert table_of(folded(a="id,qty\nA,1\n", b="id,Qty,qty\nB,2,3\n"))[1:] == [["A", "1", None], ["B", "3", "2"]]


def test_unrelated_files_are_not_folded():
    with pytest.raises(InputError, match="staff has no column in common"):
        table_of(folded(sales="sku,qty\nA,1\n", staff="name,role\nAnn,till\n"))


def test_reading_files_can_be_cancelled():
    class Stopped(Progress):
        def report(self, stage, done=0, total=None):
            raise Cancelled

    with pytest.raises(Cancelled):
        table_of(source_of("sku,qty\nA,1\n"), Stopped())


@pytest.mark.parametrize(
    ("variable", "enough"),
    [("ROWS", 2), ("COLUMNS", 2), ("FILE_BYTES", 23), ("CELL_BYTES", 8)],
)
def test_each_limit_admits_its_value_and_refuses_one_more(monkeypatch, variable, enough):
    content, name = "sku,qty\nA,1\nlong sku,2\n", f"SESHAT_WEB_MAX_{variable}"
    monkeypatch.setenv(name, str(enough))
    assert len(read(content)) == 3
    monkeypatch.setenv(name, str(enough - 1))
    with pytest.raises(InputError, match=name):
        read(content)


@pytest.mark.parametrize(
    ("start", "repeated", "cause"),
    [(b"sku\n", b"x", "length of line 2"), (b'sku,note\nA,"', b"x" * 999 + b"\n", "quote")],
)
def test_an_endless_line_or_quote_is_refused(monkeypatch, start, repeated, cause):
    monkeypatch.setenv("SESHAT_WEB_MAX_CELL_BYTES", "100000")
    with pytest.raises(InputError, match=cause):
        read(start + repeated * (5_000_000 // len(repeated)))


def test_the_command_line_corrects_a_detection(tmp_path):
    path = tmp_path / "sales.txt"
    path.write_bytes('a,b\nsku\tnote\nA\t"é\n'.encode("cp850"))
    options = "--separator", "tab", "--quote", "none", "--encoding", "cp850", "--header-row", 2
    assert from_command(path, *options) == [["sku", "note"], ["A", '"é']]


def test_the_command_line_overrules_the_layout(tmp_path):
    path = tmp_path / "sales.csv"
    path.write_text("store,date,qty\nTea,,\nNorth,2024-03-14,10\n,2024-03-15,7\n,2024-03-16,4\nAll,,21\n")
    options = "--group-column", "--fill-down", "store", "--keep-lines", 6, "--set-aside-lines", "3-4"
    assert from_command(path, *options[:3])[1:3] == [
        ["North", f"2024-03-{day}", qty, "Tea"] for day, qty in ((14, "10"), (15, "7"))
    ]
    assert [row[2] for row in from_command(path, *options)] == ["qty", "4", "21"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Name one source"),
        (["a.csv", "--table", "bronze.sales"], "Name one source"),
        (["--dsn", "x", "--table", "y", "--sheet", "z"], "--sheet applies to files"),
        (["a.csv", "b.csv", "--keep-lines", "4"], "belong to one file"),
        (["absent.csv"], "absent.csv: No such file"),
    ],
)
def test_the_command_line_says_what_is_wrong(arguments, cause):
    with pytest.raises(InputError, match=cause):
        from_command(*arguments)


def test_the_command_can_add_each_rows_file_and_delivery(tmp_path):
    for store in ("north", "south"):
        (tmp_path / f"{store}.csv").write_text("sku,qty\nA,1\n")
    assert from_command(*sorted(tmp_path.iterdir()), "--file-column", "--delivery-column") == [
        ["sku", "qty", "From file", "From delivery"],
        ["A", "1", "north.csv", "1"],
        ["A", "1", "south.csv", "1"],
    ]


def test_an_added_column_never_hides_a_files_own():
    with pytest.raises(InputError, match="a has a column named From file already"):
        table_of(FileSource([(file_of("sku,From file\nA,x\n", "a"), ReadOptions())], added=["From file"]))


def test_a_notice_that_many_files_share_is_given_once():
    source = folded(first="sku,qty\nA,1\n", **{f"store{number}": "sku,QTY\nB,2\n" for number in range(9)})
    table_of(source)
    assert source.info.notices == ["store0, store1 and 7 more: Matched despite letter case or spacing: QTY."]
