"""Dictionary-encoded columns: the distinct values, and a small integer code per row.

Text is trimmed, matched and parsed once per distinct value; whatever compares rows works on the integers.
"""

import tempfile
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from seshat_engine.profile import vocabulary
from seshat_engine.profile.names import ColumnName
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.source import SourceColumn
from seshat_engine.values import WHITESPACE, respelling

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

BLANK = 0
_TEXT_TYPES = frozenset({"text", "character varying", "character", "name"})
_CELLS_IN_MEMORY = 400_000_000
_PLACEHOLDERS = pa.array(sorted(vocabulary.PLACEHOLDERS), pa.large_string())


@dataclass(frozen=True)
class CodedColumn:
    source: SourceColumn
    raw_values: pa.Array  # as landed; the first stands for NULL
    raw_codes: Ints
    raw_counts: Ints
    values: pa.Array  # cleaned; the first stands for every blank
    codes: Ints
    counts: Ints
    has_plain_digits: bool = False  # whether cleaning changed digits of other scripts
    is_unwrapped: bool = False

    @property
    def is_text(self) -> bool:
        return self.source.landed_type in _TEXT_TYPES

    @cached_property
    def is_placeholder(self) -> Mask:
        found = mask(pc.is_in(pc.ascii_lower(self.values), _PLACEHOLDERS))
        codes = np.flatnonzero(found)
        texts = self.values.take(codes).to_pylist()
        if names := self._first_names(set(texts)):
            found = found.copy()
            found[codes] = [text not in names for text in texts]
        return found

    def _first_names(self, placeholders: set[str]) -> set[str]:
        """Those that are a person's name here, as Nan is among names and is not among amounts."""
        heading, names = ColumnName(self.source.name), placeholders & vocabulary.SHORT_NAMES
        if heading.says(vocabulary.NAME, vocabulary.PERSON_NAME, vocabulary.CUSTOMER, vocabulary.STAFF):
            names |= placeholders & vocabulary.SHORT_NAMES_OR_WORDS
        is_words = bool(names) and matching(self.values, "[0-9]").sum() <= (len(self.values) - len(placeholders)) / 5
        return names if is_words else set()

    @property
    def placeholder_codes(self) -> Ints:
        codes = np.flatnonzero(self.is_placeholder)
        return codes[np.argsort(-self.counts[codes], kind="stable")]

    @cached_property
    def is_real(self) -> Mask:
        """Per value: neither blank nor a placeholder."""
        real = ~self.is_placeholder
        real[BLANK] = False
        return real

    @cached_property
    def real_count(self) -> int:
        return int(self.is_real.sum())

    @cached_property
    def real_rows(self) -> int:
        return self.rows_with(self.is_real)

    @cached_property
    def is_missing(self) -> Mask:
        """Per raw value, by the kit's definition, which trims ordinary spaces only."""
        missing = np.zeros(len(self.raw_values), bool)
        if self.is_text:
            missing |= byte_lengths(pc.ascii_trim(self.raw_values, " ")) == 0
        missing[0] = True
        return missing

    def rows_with(self, values: Mask) -> int:
        return int(self.counts.sum(where=values))

    def real_codes(self, rows: Ints | None = None) -> Ints:
        """The codes of all rows or of some, with placeholders as blanks."""
        codes = self.codes if rows is None else self.codes.take(rows)
        return self._real_code_of.take(codes) if self.real_count < len(self.values) - 1 else codes

    @cached_property
    def _real_code_of(self) -> Ints:
        return np.where(self.is_real, np.arange(len(self.values), dtype=self.codes.dtype), BLANK)

    @property
    def real_counts(self) -> Ints:
        """Rows per value, with 0 for blanks and placeholders."""
        return np.where(self.is_real, self.counts, 0)


def read_coded(snapshot: SnapshotFile, position: int, file: pq.ParquetFile | None = None) -> CodedColumn:
    """Reads one column. Pass `file`, opened with `as_dictionary`, to avoid parsing the footer for each column."""
    if file is None:
        with snapshot.open(as_dictionary=[position]) as opened:
            return read_coded(snapshot, position, opened)
    raw_values, raw_codes, raw_counts = _read(file, position, snapshot)
    values, codes, counts = raw_values, raw_codes, raw_counts
    trimmed = pc.utf8_trim(raw_values, WHITESPACE)
    has_other_digits = _is_in_other_digits(trimmed)
    trimmed = respelling.with_plain_digits(trimmed) if has_other_digits else trimmed
    is_wrapped = _is_wrapped(trimmed)
    trimmed = respelling.unwrapped(trimmed) if is_wrapped else trimmed
    if not byte_lengths(trimmed)[1:].all() or not trimmed.equals(raw_values):
        values, merged = encode(trimmed)
        if len(values) < len(raw_values):
            codes = _allocate(snapshot, len(values))
            codes[:] = merged.astype(codes.dtype)[raw_codes]
            counts = np.bincount(merged, raw_counts).astype(np.int64)
    return CodedColumn(
        snapshot.info.columns[position],
        raw_values,
        raw_codes,
        raw_counts,
        values,
        codes,
        counts,
        has_other_digits,
        is_wrapped,
    )


def encode(texts: pa.Array) -> tuple[pa.Array, Ints]:
    """The distinct texts in order of appearance, and each text's index among them."""
    encoded = pc.dictionary_encode(texts)
    return encoded.dictionary, encoded.indices.to_numpy()


def mask(flags: pa.Array) -> Mask:
    found: Mask = flags.to_numpy(zero_copy_only=False)
    return found


def matching(texts: pa.Array, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(texts, pattern))


def byte_lengths(texts: pa.Array) -> Ints:
    lengths: Ints = pc.binary_length(texts).to_numpy()
    return lengths


def most_common(counts: Ints, limit: int) -> Ints:
    """The indexes of the largest counts above zero. Ties go to the earlier one, so ranks are stable."""
    floor = np.partition(counts, -limit)[-limit] if len(counts) > limit else 0
    indexes = np.flatnonzero(counts > floor)
    if floor:
        indexes = np.concatenate([indexes, np.flatnonzero(counts == floor)[: limit - len(indexes)]])
    return indexes[np.argsort(-counts[indexes], kind="stable")]


def sample_rows(row_count: int, size: int) -> Ints:
    """Random row numbers, drawn with replacement, and the same on every run."""
    return np.random.default_rng(0).integers(row_count, size=size)


def _is_in_other_digits(texts: pa.Array) -> bool:
    """Whether numbers, dates or codes have digits of another script. In names and addresses they stay."""
    if _bytes(texts).max(initial=0) < 0x80 or not matching(texts, respelling.OTHER_DIGIT).any():
        return False
    return bool(matching(texts, r"(\pL.*){5}").mean() <= 0.2)


def _is_wrapped(texts: pa.Array) -> bool:
    starts = np.frombuffer(texts.buffers()[1], np.int64, len(texts), texts.offset * 8)
    first = _bytes(texts).take(starts, mode="clip") if len(_bytes(texts)) else starts[:0]
    return bool(((first == ord("=")) | (first == ord("'"))).any() and matching(texts, respelling.WRAPPED).any())


def _bytes(texts: pa.Array) -> NDArray[np.uint8]:
    """All its text, for the quick look that spares a clean column any pattern."""
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8)


def _read(file: pq.ParquetFile, position: int, snapshot: SnapshotFile) -> tuple[pa.Array, Ints, Ints]:
    chunks = snapshot.dictionaries(file, position)
    dictionaries = [chunk.dictionary.cast(pa.large_string()) for chunk in chunks]
    distinct, indexes = encode(pa.concat_arrays([pa.array([], pa.large_string()), *dictionaries]))
    values = pa.concat_arrays([pa.array([""], pa.large_string()), distinct])
    codes, counts = _allocate(snapshot, len(values)), np.zeros(len(values), np.int64)
    row = entry = 0
    for chunk in chunks:
        size = len(chunk.dictionary)
        lookup = np.append(indexes[entry : entry + size] + 1, 0).astype(codes.dtype)
        local = chunk.indices.fill_null(size).to_numpy().astype(np.intp)
        codes[row : row + len(chunk)] = lookup.take(local)
        counts[lookup] += np.bincount(local, minlength=size + 1)
        row, entry = row + len(chunk), entry + size
    return values, codes, counts


def _allocate(snapshot: SnapshotFile, distinct: int) -> Ints:
    kind = np.min_scalar_type(distinct)
    if snapshot.row_count * len(snapshot.positions) <= _CELLS_IN_MEMORY:
        return np.empty(snapshot.row_count, kind)
    # The system can page these out. The file has no name and holds no text.
    with tempfile.TemporaryFile(prefix="seshat-web-") as file:
        return np.asarray(np.memmap(file, kind, "w+", shape=snapshot.row_count))
