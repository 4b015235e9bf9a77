"""Small files that ask for gigabytes, and a cap under which reading one whole would fail."""

import io
import resource
import zipfile
from contextlib import contextmanager
from functools import cache

import psutil
import pyarrow as pa
import xlsxwriter

from tests.seshat_engine.readers.reading import parquet_of

ROOM = 600 * 2**20


@contextmanager
def memory_cap():
    before = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + ROOM, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


def _levels(first, pattern):
    lines = (f"a{n}: &a{n} {pattern % ', '.join([f'*a{n - 1}'] * 9)}\n" for n in range(1, 12))
    return f"a0: &a0 {first}\n{''.join(lines)}"


def aliases():
    return f"{_levels('[x]', '[%s]')}gold_star: {{fact: {{name: *a11}}}}\n".encode()


def merges():
    return _levels("{x: y}", "{<<: [%s]}").encode()


def nesting():
    return b"a: " + b"[" * 200


def long_line():
    return b"a" * (4 * 2**20 + 2**19)


@cache
def zipped():
    with (
        zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("xl/sharedStrings.xml", "w") as member,
    ):
        for _ in range(100):
            member.write(b" " * 2**20)
    return stream.getvalue()


@cache
def shared_text():
    """A workbook that unzips to little, and whose cells all point at one long text."""
    with xlsxwriter.Workbook(stream := io.BytesIO(), {"in_memory": True}) as book:
        book.add_worksheet().write_column(0, 0, ["Source column", *["a" * 32_000] * 3000])
    return stream.getvalue()


@cache
def dictionary():
    """Parquet whose rows all point at one long text: 8 GB in all."""
    column = pa.DictionaryArray.from_arrays(pa.array([0] * 8000, pa.int32()), pa.array(["a" * 2**20]))
    return parquet_of(pa.table({"Source column": column}))


def endless(path, start=b"a"):
    """A file of one 8 GB line, which takes no room on the disk."""
    with path.open("wb") as file:
        file.write(start * 4096)
        file.truncate(8 * 2**30 - 1)
    return path
