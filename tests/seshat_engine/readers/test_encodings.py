import subprocess
import sys

import pytest

from seshat_engine.errors import InputError
from seshat_engine.readers.files import preview
from seshat_engine.readers.inputs import ReadOptions
from seshat_engine.readers.text import decode_document
from tests.seshat_engine.readers.reading import file_of, read, remarks

POLISH, RUSSIAN = "Łódź/Gdańsk/Wrocław/Częstochowa", "Москва/Молоко цельное/Хлеб ржаной"
RECOGNIZED = [
    ("cp1252", "café"),
    ("cp1252", "£5 off"),
    ("cp1252", "£12.50/£3.00"),
    ("cp1252", "12,50 €"),
    ("cp1252", "Bob’s “best” – 20€"),
    ("cp1252", "São Paulo/Köln/Århus/Genève/Peña"),
    ("cp1252", "Größe/Müller/Straße"),
    ("cp1252", "CRÈME BRÛLÉE"),
    ("cp1254", "İstanbul/Şanlıurfa/Muğla/Eskişehir"),
    ("cp1251", RUSSIAN),
    ("cp1253", "Αθήνα/Θεσσαλονίκη/γάλα φρέσκο"),
    ("cp1255", "ירושלים/חלב טרי/לחם אחיד"),
    ("cp1256", "القاهرة/حليب كامل الدسم/الإسكندرية"),
    ("cp874", "กรุงเทพมหานคร/เชียงใหม่/นมสด"),
    ("cp932", "東京都/りんごジュース/おにぎり"),
    ("gb18030", "北京市/上海市/苹果汁/大米"),
    ("cp949", "서울특별시/사과 주스/우유"),
]
NEED_THE_SETTING = [
    ("cp1250", POLISH),
    ("cp1250", "Plzeň/České Budějovice/Přerov"),
    ("mac-roman", "Müller/Köln/café/Genève"),
    ("cp850", "Müller/Köln/Größe"),
    ("iso8859-2", POLISH),
    ("cp1257", "Šiauliai/Panevėžys/Klaipėda"),
    ("koi8-r", RUSSIAN),
    ("cp866", RUSSIAN),
    ("cp950", "臺北市/高雄市/蘋果汁"),
]


def table_with(words, plain_rows=0):
    return [["sku", "name"], *[["A", "Green tea"]] * plain_rows, *(["A", word] for word in words.split("/"))]


def saved(table, encoding, separator=";"):
    return "".join(separator.join(row) + "\n" for row in table).encode(encoding)


@pytest.mark.parametrize("plain_rows", [0, 3000])
@pytest.mark.parametrize(("encoding", "words"), RECOGNIZED)
def test_the_usual_code_pages_are_recognized_and_announced(encoding, words, plain_rows):
    table = table_with(words, plain_rows)
    assert read(saved(table, encoding)) == table
    assert "not UTF-8 and was read as" in remarks(saved(table, encoding))


@pytest.mark.parametrize(("encoding", "words"), NEED_THE_SETTING)
def test_other_code_pages_need_the_option_or_the_setting(encoding, words, monkeypatch):
    table = table_with(words)
    content = saved(table, encoding)
    assert "If it looks wrong, set the encoding" in remarks(content)
    assert read(content, encoding=encoding) == table
    monkeypatch.setenv("SESHAT_WEB_ENCODINGS", f"{encoding}, cp1252")
    assert read(content) == table
    assert read(saved(table, "utf-8")) == read(saved(table, "utf-16")) == table


def test_a_mistake_in_the_setting_is_named(monkeypatch):
    monkeypatch.setenv("SESHAT_WEB_ENCODINGS", "cp1252,polish")
    with pytest.raises(InputError, match=r"polish.*SESHAT_WEB_ENCODINGS"):
        read(saved(table_with("café"), "cp1252"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_needs_no_notice(encoding):
    table = table_with(f"{POLISH}/{RUSSIAN}")
    assert (read(saved(table, encoding)), remarks(saved(table, encoding))) == (table, "")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("words", ["Tea/Rice", RUSSIAN, "東京都/おにぎり"])
def test_wide_text_needs_no_byte_order_mark(encoding, words):
    assert read(saved(table_with(words), encoding)) == table_with(words)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
def test_the_first_accent_may_come_after_a_million_rows(encoding):
    rows = read(b"sku;name\nA;\0x\n" + b"A;x\n" * 1_000_000 + saved(table_with(RUSSIAN)[1:], encoding))
    assert rows[-3:] == table_with(RUSSIAN)[1:]


@pytest.mark.parametrize("before_the_edge", [0, 1, 2])
def test_the_first_accent_may_lie_across_two_blocks(before_the_edge):
    start = b"sku;name\nA;"
    assert read(start.ljust(2**20 - before_the_edge, b"x") + "€\n".encode())[1][1].endswith("x€")


def test_utf8_is_not_garbled_when_its_first_accent_ends_a_long_cell():
    table = table_with("Green tea from the hills. " * 2000 + "Café")
    assert read(saved(table, "utf-8")) == table


def test_control_characters_of_old_programs_do_not_hide_the_code_page():
    table = table_with("café")
    assert read(saved(table, "cp1252", "\x1f")) == read(saved(table, "cp1252") + b"\x1a") == table


def test_bytes_that_do_not_fit_are_refused_by_line():
    with pytest.raises(InputError, match=r"Line 4 .* not valid utf-8"):
        read("name,qty\nZoë,1\nJosé,2\n".encode() + b"Ren\xe9,3\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"Line 5002 .* not valid utf-8"):
        read(("name,qty\n" + "Zoë,1\n" * 5000).encode() + b"Ren\xe9,3\n")


def test_a_short_mix_of_encodings_is_an_announced_guess():
    assert "not UTF-8 and was read as" in remarks("name,qty\nZoë,1\nJosé,2\n".encode() + b"Ren\xe9,3\n")


@pytest.mark.parametrize(("encoding", "found"), [("cp1250", "cp1250"), ("utf-8", "utf-8"), ("utf-8-sig", "utf-8")])
def test_known_code_pages_replace_the_setting_but_never_unicode(encoding, found):
    seen = preview(file_of(saved(table_with(POLISH), encoding)), ReadOptions(code_pages=["cp1250"]))
    assert (seen.options.encoding, seen.rows) == (found, table_with(POLISH)[1:])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["note: Größe der Straße\n", "note: size\n", "table: sales\ncolumns: [a, b]\n"])
def test_a_document_is_decoded_as_a_table_is(encoding, text):
    decoded, warnings = decode_document(text.encode(encoding), "map.yaml")
    assert (decoded, bool(warnings)) == (text, encoding == "cp1252" and not text.isascii())


def test_plain_ascii_never_loads_the_detector():
    code = "from tests.seshat_engine.readers.reading import read; import sys; read('a,b\\n1,2'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "seshat_engine.readers.text" in loaded
    assert "chardet" not in loaded
