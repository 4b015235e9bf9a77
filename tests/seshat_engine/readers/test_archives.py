import gzip
import io
import tarfile
import tempfile
import zipfile
from contextlib import suppress

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine.errors import InputError
from seshat_engine.readers.files import preview
from seshat_engine.readers.inputs import ReadOptions
from tests.examples import examples
from tests.seshat_engine.readers.reading import (
    file_of,
    parquet_of,
    read,
    remarks,
    saved,
    source_of,
    table_of,
    xlsx_of,
    zip_of,
)

SALES = [["sku", "qty"], ["é", "1"], ["B", "2"]]
CSV = "sku,qty\né,1\nB,2\n".encode()
FORMATS = {
    "csv": CSV,
    "utf-16": CSV.decode().encode("utf-16"),
    "xlsx": xlsx_of(SALES),
    "parquet": parquet_of(pa.table({"sku": ["é", "B"], "qty": [1, 2]})),
    "json": '{"sku": "é", "qty": 1}\n{"sku": "B", "qty": 2}'.encode(),
    "html": "<table><tr><th>sku<th>qty<tr><td>é<td>1<tr><td>B<td>2</table>".encode(),
}
MONTHS = {"2024/10.csv": "sku,qty\nC,3\n", "2024/2.csv": "Sales in February\n\nQTY;SKU\n1;A\n2;B\n"}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_read_from_gz_and_zip_with_no_temporary_file(name, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert read(gzip.compress(FORMATS[name])) == read(zip_of({"sales": FORMATS[name]})) == SALES


def test_gzip_files_that_were_joined_are_read_to_the_end():
    assert read(gzip.compress(CSV) + gzip.compress(b"C,3\n")) == [*SALES, ["C", "3"]]


def test_an_accent_far_into_a_packed_file_settles_its_encoding():
    content = ("sku,item\n" + "".join(f"{n},Tea\n" for n in range(250_000)) + "0,Crème brûlée\n").encode("cp1252")
    for packed in (gzip.compress(content, 1), zip_of({"a.csv": content})):
        rows = read(packed)
        assert (len(rows), rows[-1]) == (250_002, ["0", "Crème brûlée"])


def test_what_an_operating_system_adds_is_ignored():
    extras = dict.fromkeys(["a/", "__MACOSX/a/._sales.csv", "a/.DS_Store", "Thumbs.db", "a/~$sales.xlsx"], b"x,y\n1,2")
    content = zip_of(extras | {"./a/sales.csv": CSV})
    assert (read(content), remarks(content)) == (SALES, "")


def test_files_with_the_same_columns_fold_in_the_order_of_their_names():
    source = source_of(zip_of(MONTHS))
    assert table_of(source) == [["QTY", "SKU"], ["1", "A"], ["2", "B"], ["3", "C"]]
    assert [(part.name, part.row_count) for part in source.info.parts] == [
        ("sample.csv/2024/2.csv", 2),
        ("sample.csv/2024/10.csv", 1),
    ]
    assert not source.info.warnings


def test_the_options_of_a_preview_read_each_file_as_it_was_previewed():
    content = zip_of(MONTHS)
    seen = preview(file_of(content), ReadOptions())
    assert seen.sheets == ["Matching files", "All files", "2024/2.csv", "2024/10.csv"]
    assert (seen.options.sheet, seen.options.separator, seen.options.encoding) == (seen.sheets[0], None, "utf-8")
    assert "Folded 2 files" in seen.notices[0]
    assert read(content, **seen.options.model_dump()) == read(content)


def test_chosen_lines_belong_to_the_file_that_is_previewed():
    content = zip_of({"1.csv": CSV, "2.csv": CSV})
    seen = preview(file_of(content), ReadOptions(set_aside_lines=[2]))
    assert [row.line for row in seen.layout.marked_rows] == [2]
    assert read(content, **seen.options.model_dump())[1:] == [SALES[2], *SALES[1:]]


def test_other_tables_are_named_in_a_warning_and_can_be_chosen():
    content = zip_of({"README.txt": "Read this\n" * 50, "shop/stock.csv": "sku,left\nA,9\n", "sales.csv": CSV + b"C,3"})
    seen = preview(file_of(content), ReadOptions())
    assert seen.options.sheet == "sales.csv"
    assert "Read sales.csv from sample.csv, and not README.txt and shop/stock.csv" in seen.warnings[0]
    assert read(content, sheet="shop/stock.csv") == read(content, sheet="Stock.csv") == [["sku", "left"], ["A", "9"]]
    assert "Read only sales.csv of the 3 files" in remarks(content, sheet="sales.csv")
    with pytest.raises(InputError, match=r"Choose one of: .*sales\.csv, shop/stock\.csv"):
        read(content, sheet="returns.csv")


def test_files_whose_columns_differ_fold_when_asked():
    content = zip_of({"1.csv": "sku,qty\nA,1\n", "2.csv": "sku,qty,till\nB,2,T\n"})
    assert read(content, sheet="All files") == [["sku", "qty", "till"], ["A", "1", None], ["B", "2", "T"]]


def test_one_table_in_two_formats_is_not_counted_twice():
    content = zip_of({"sales.csv": CSV, "sales.xlsx": FORMATS["xlsx"]})
    assert read(content) == SALES
    assert "and not sales.csv" in remarks(content)


def test_a_file_that_cannot_be_read_is_named_with_the_cause():
    said = remarks(zip_of({"sales.csv": CSV, "terms.pdf": "%PDF-1.7", "old.zip": zip_of({"a.csv": CSV})}))
    assert "Left out a file: sample.csv/terms.pdf is a PDF" in said
    assert "Left out a file: sample.csv/old.zip is an archive inside an archive" in said


def test_a_sheet_of_a_zipped_workbook_can_be_chosen():
    book = openpyxl.Workbook()
    book.active.append(["a", "b"])
    book.create_sheet("March").append(["c"])
    assert read(zip_of({"w.xlsx": saved(book)}), sheet="March") == [["c"]]
    both = zip_of({"w.xlsx": saved(book), "sales.csv": CSV})
    assert preview(file_of(both), ReadOptions(sheet="w.xlsx")).sheets[-2:] == ["w.xlsx: Sheet", "w.xlsx: March"]
    assert read(both, sheet="w.xlsx: March") == [["c"]]


def test_a_ragged_row_names_its_file_in_the_archive():
    with pytest.raises(InputError, match=r"sample\.csv/2\.csv has 1 row"):
        read(zip_of({"1.csv": CSV, "2.csv": CSV + b"C,3,4\nD,5\n"}))


def with_field(content, offset, value):
    """Sets a byte in the archive's directory, since Python cannot write such an archive."""
    place = content.index(b"PK\x01\x02") + offset
    return content[:place] + bytes([value]) + content[place + 1 :]


def tar_of(content):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w:gz") as archive:
        entry = tarfile.TarInfo("sales.csv")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return stream.getvalue()


REFUSED = {
    "password": with_field(zip_of({"a.csv": CSV}), 8, 1),
    "other than Deflate": with_field(zip_of({"a.csv": CSV}), 10, 9),
    r"a\.csv is compressed, and is damaged": with_field(zip_of({"a.csv": CSV}), 16, 0),
    r"b\.zip is an archive inside": zip_of({"b.zip": zip_of({"a.csv": CSV})}),
    r"a\.gz is an archive inside": zip_of({"a.gz": gzip.compress(CSV)}),
    "csv is an archive inside": gzip.compress(gzip.compress(CSV)),
    "tar archive": tar_of(CSV),
    "no files": zip_of({}),
    "is a document": zip_of({"[Content_Types].xml": "", "word/document.xml": ""}),
    "is damaged or cut short. Pack": gzip.compress(CSV)[:-6],
    "is damaged or cut short. Save": zip_of({"a.csv": CSV})[:-30],
    "is empty": gzip.compress(b""),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_cause(cause):
    with pytest.raises(InputError, match=cause):
        read(REFUSED[cause])


def test_a_damaged_month_stops_the_reading_of_the_others():
    with pytest.raises(InputError, match=r"1\.csv is compressed, and is damaged"):
        read(with_field(zip_of({"1.csv": CSV, "2.csv": CSV}), 16, 0))


@pytest.mark.parametrize("name", ["csv", "parquet", "json", "html"])
def test_the_unzipped_size_is_limited(name, monkeypatch):
    monkeypatch.setenv("SESHAT_WEB_MAX_UNZIPPED_BYTES", "12")
    for packed in (gzip.compress(FORMATS[name]), zip_of({"sales": FORMATS[name]})):
        with pytest.raises(InputError, match="SESHAT_WEB_MAX_UNZIPPED_BYTES"):
            read(packed)


def test_the_number_of_files_is_limited(monkeypatch):
    monkeypatch.setenv("SESHAT_WEB_MAX_ARCHIVE_FILES", "1")
    with pytest.raises(InputError, match="SESHAT_WEB_MAX_ARCHIVE_FILES"):
        read(zip_of(MONTHS))


def test_a_bomb_is_refused_even_when_it_lies_about_its_size():
    content = b"<html>" + b" " * 70 * 2**20
    bomb = zip_of({"a.xls": content})
    for packed in (bomb, gzip.compress(content)):
        with pytest.raises(InputError, match="zip bomb"):
            read(packed)
    size = zipfile.ZipFile(io.BytesIO(bomb)).infolist()[0].file_size.to_bytes(4, "little")
    with pytest.raises(InputError, match="damaged or cut short"):
        read(bomb.replace(size, (9000).to_bytes(4, "little")))


@examples(few=50, many=1000)
@given(st.sampled_from([gzip.compress(CSV, mtime=0), zip_of({"a.csv": CSV})]), st.integers(4, 200), st.integers(0, 255))
def test_a_damaged_archive_gives_its_rows_or_a_refusal(content, place, byte):
    with suppress(InputError):
        assert read(content[:place] + bytes([byte]) + content[place + 1 :]) == SALES


def test_files_with_the_same_content_are_named_in_a_warning():
    months = {"jan.csv": "sku,qty\nA,1\n", "feb.csv": "sku,qty\nA,2\n"}
    assert "same content" not in remarks(zip_of(months))
    seen = preview(file_of(zip_of(months | {"jan (1).csv": months["jan.csv"]})), ReadOptions())
    assert seen.warnings[0].startswith("jan (1).csv and jan.csv have the same content")
